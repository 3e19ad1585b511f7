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

  using Row = std::vector<std::vector<Number>>;  // by action
  // All that a block needs of those before it.
  struct Checkpoint {
    Lattice::Mark mark;
    std::vector<Number> weights;
    Row beliefs;
  };

  // `leak` is the chance of going to any action whatever the rules say. Where they leave no way to
  // a frame's label, it is `impossible_switch`.
  Trellis(Lattice& lattice, Emit emit, double leak = 0);

  Checkpoint beginning() const { return {lattice_.beginning(), {}, Row(actions_)}; }
  // Filters one block, and gives the next one's checkpoint if there is one.
  std::optional<Checkpoint> forward(const Checkpoint& from);
  // After the last block: the checkpoint for a lattice with more frames of the same episode.
  Checkpoint sequel() const;
  void filter(const Take& filtered);
  // Filters, and then goes back through the blocks, working each out again from its first row.
  void smooth(const Take& filtered, const Take& smoothed);

  // By step, then action: its probability after the step, once filtered or smoothed.
  Series probabilities;
  Series log_likelihoods;  // by step; an impossible frame is no evidence
  Series leaks;            // by step
  // The filtered belief, in two parts: outputs bear only on the first, so the second keeps its
  // digits however unlikely they make an action.
  std::vector<Number> weights;  // by row, then action: its probability
  Row beliefs;                  // by action, then lane: that of the age, given the action
  // Once smoothed, as Lattice::fires: the probability that the rule was tried and fired, or passed.
  std::vector<Series> fired;
  std::vector<Series> passed;

 private:
  Checkpoint after_block(Lattice::Mark mark) const;
  void advance(size_t step);
  void leave(size_t action, size_t step);
  void weigh(size_t step);
  void end_episode(size_t row);
  void backward();
  void retreat(size_t step);
  void look_back(size_t action, size_t step);

  Lattice& lattice_;
  size_t actions_;
  Emit emit_;
  double leak_;
  std::vector<Number> predicted_;  // by step, then action: its probability before the frame is seen
  // These are of the present step.
  std::vector<Number> entering_;  // by action: the mass that switches to it, or the worth of that
  Row worths_;                    // of each state: its posterior, divided by its part of `beliefs`
  std::vector<Number> staying_;   // by age
  std::vector<Number> asked_;     // by rule, then age
};

extern template class Trellis<double>;
extern template class Trellis<Wide>;

}  // namespace pilot
