// Forward-backward for learning: the likelihood, and how much each rule was used on each frame.
// A Real is a double, or a Pack that runs sixteen sequences side by side.
#pragma once

#include <span>
#include <vector>

#include "runtime/eval/vectors.hpp"
#include "runtime/infer/transition.hpp"

namespace pilot {

struct alignas(64) Pack {
  using Lanes = float __attribute__((vector_size(64), may_alias));
  Lanes lanes{};

  Pack() = default;
  Pack(float value) : lanes(Lanes{} + value) {}
  Pack(Lanes values) : lanes(values) {}
};

template <class Real>
struct Chain {
  // Where a sequence begins, the belief is multiplied by `keep` (0 there) and `belief` is added.
  struct Restart {
    size_t step = 0;
    bool before_rules = false;
    Real keep{};
    std::vector<Real> belief;
  };

  size_t actions = 0;
  size_t steps = 0;
  std::span<const Edge<Real>> edges;
  std::span<const Restart> restarts;  // by step, and within one `before_rules` first
  const Real* emission = nullptr;     // [step][action], at most 1; 0 where a label excludes it
  double leak = 0;                    // the chance of any switch whatever the rules say
  Real* occupancy = nullptr;          // if wanted: [step][action], the posterior
};

// The log-likelihood. With `backward`, also adds to each edge's `fired` and `passed`, if it has
// them: they are the derivatives by the logarithms of `fires` and `passes`. In doubles, a constant
// edge has one of each for all frames, and every restart's `keep` is 0.
double forward_backward(const Chain<double>& chain, bool backward);
double forward_backward(const Chain<Pack>& chain, bool backward);

// Σ weight · log(p + floor), where p is what the rules, running by themselves, give a frame's
// label. The emission is the frame's weight at its label, and otherwise 0. With
// `backward`, an edge's `fired` grows where firing would raise that and `passed` where passing
// would, by as much as gives the derivatives.
double free_run(const Chain<Pack>& chain, double floor, bool backward);

}  // namespace pilot
