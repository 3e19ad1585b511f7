// Forward-backward in doubles over one episode, for rules that do not read `dwell`.
#pragma once

#include <span>

#include "runtime/infer/matrices.hpp"

namespace pilot {

// The arrays go by frame from the episode's first, and then by action.
struct Sweep {
  // What one frame hands to the next. It makes no difference where an episode is cut into sweeps.
  struct Carry {
    Series belief;  // not yet divided by `sum`; empty before the first frame
    double sum = 1;
    Series prediction;  // of the belief, before the frame's emission
  };

  size_t begin = 0;  // that frame, as the edges count
  size_t frames = 0;
  std::span<const double> first;     // the belief before the rules first apply
  bool moves_first = false;          // they do on the first frame
  const double* emission = nullptr;  // at most 1; null for none
  double* beliefs = nullptr;
  double* evidence = nullptr;  // by frame: the probability of its emission, given the earlier ones
  Carry* carry = nullptr;      // if given, a forward sweep goes on from it, and updates it
};

// Sets `beliefs` and `evidence`. With no leak, gives whether doubles were enough: what has
// underflowed in them is then too small to matter, whatever came later.
bool sweep_forward(Matrices& matrices, const Sweep& sweep);

// Then turns the beliefs into posteriors. With `credit`, the matrices are told what the rules did.
void sweep_backward(Matrices& matrices, const Sweep& sweep, bool credit);

}  // namespace pilot
