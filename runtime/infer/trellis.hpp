// Forward-backward over (action, age). A Number is a double for learning, where a leak keeps every
// action in reach, or a Wide for what users see.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "runtime/infer/lattice.hpp"
#include "runtime/infer/wide.hpp"

namespace pilot {

template <class Number>
class Trellis {
 public:
  // Sets how likely each action makes what a frame shows.
  using Emit = std::function<void(size_t frame, Number* by_action)>;
  // Is called when the members below describe the lattice's present block.
  using Take = std::function<void()>;

  // `leak` is the chance of going to any action whatever the rules say. Where they leave no way to
  // a frame's label, it is `impossible_switch`.
  Trellis(Lattice& lattice, Emit emit, double leak = 0);

  void filter(const Take& filtered);
  // Filters, and then goes back through the blocks, working each out again from its first row.
  void smooth(const Take& filtered, const Take& smoothed);

  // By step, then action: its probability after the step, once filtered or smoothed.
  Series probabilities;
  Series log_likelihoods;                    // by step; an impossible frame is no evidence
  Series leaks;                              // by step
  std::vector<std::vector<Number>> beliefs;  // filtered; by action, then lane
  // Once smoothed, as Lattice::fires: the probability that the rule was tried and fired, or passed.
  std::vector<Series> fired;
  std::vector<Series> passed;

 private:
  using Row = std::vector<std::vector<Number>>;  // by action
  struct Checkpoint {
    Lattice::Mark mark;
    Row beliefs;
  };

  std::optional<Checkpoint> forward(const Checkpoint& from);
  void advance(size_t step);
  void leave(size_t action, size_t step);
  void weigh(size_t step);
  void backward();
  void retreat(size_t step);
  void look_back(size_t action, size_t step);

  Lattice& lattice_;
  size_t actions_;
  Emit emit_;
  double leak_;
  std::vector<Number> factors_;  // by step, then action: from its prediction to its belief
  // These are of the present step.
  std::vector<Number> entering_;  // by action: the mass that switches to it, or the worth of that
  std::vector<Number> totals_;    // by action: its predicted probability
  Row worths_;                    // of each state, for explaining the later frames
  std::vector<Number> staying_;   // by age
  std::vector<Number> asked_;     // by rule, then age
};

extern template class Trellis<double>;
extern template class Trellis<Wide>;

}  // namespace pilot
