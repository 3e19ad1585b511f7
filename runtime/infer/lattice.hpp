// The (action, age) states that some episodes may pass through, and the rules' probabilities on
// them. It holds one block of frames at a time, so that no memory grows with frames × ages.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/eval/states.hpp"

namespace pilot {

// A policy's rules, ready to be tried on states. A state's age is what `dwell` will be on the next
// frame. An action whose rules do not read it has one age.
struct Transitions {
  struct Exits {
    size_t oldest = 1;  // the age at which counting stops
    size_t first_rule = 0;
    std::vector<size_t> targets;  // of its rules, in order
    StateFormula chances;         // each one's probability, and the complement
  };

  // `chances` has those two roots for each rule. It is pointwise, and reads `frame_columns`
  // columns. `opening` is as first_probabilities(). Every action's age is counted up to
  // `least_oldest` at least.
  Transitions(const Model& model, const Formula& chances, size_t frame_columns,
              std::span<const double> parameters, std::vector<double> opening,
              size_t least_oldest = 1);

  std::vector<Exits> exits;  // by action
  size_t rules = 0;
  bool moves_first = false;   // the rules apply on an episode's first frame
  std::vector<double> first;  // by action: its probability before they first apply
};

// A block is a series of steps. Step i leads from row i of each action's states to row i + 1.
class Lattice {
 public:
  enum class Step : uint8_t {
    Start,       // an episode begins in the action of its `start`, before any frame
    FirstFrame,  // or with a frame on which no rules apply
    Move,        // a frame on which they do
  };
  // Where a block begins.
  struct Mark {
    size_t episode = 0;
    size_t steps = 0;                         // of that episode, before the block
    std::vector<std::vector<uint16_t>> ages;  // by action
    bool resumes = false;  // the only episode goes on from another lattice, which counts as a step
  };
  // Where the states of one action go if it stays.
  struct Aging {
    size_t lane = 0;  // the first, before the step
    size_t count = 0;
    size_t next_lane = 0;
    size_t next_count = 0;  // 0 if the frame's label rules the action out
    bool entered = false;   // a switch leads to the first of the next lanes
    size_t shift = 0;

    // The two oldest may become one.
    size_t next(size_t i) const { return std::min(i + shift, next_count - 1); }
  };

  // A frame with a label has only that action's states. `labels` may be empty.
  Lattice(const Transitions& transitions, std::span<const double* const> columns,
          std::span<const Episode> episodes, std::span<const int8_t> labels);

  Mark beginning() const { return {0, 0, std::vector<std::vector<uint16_t>>(states.size())}; }
  // Lays out the block at the mark, and gives the next one's if there is one.
  std::optional<Mark> load(Mark mark);

  Aging aging(size_t action, size_t step) const {
    const AgeRows& own = states[action];
    Aging result{own.starts[step], steps[step] == Step::Move ? own.count(step) : 0,
                 own.starts[step + 1], own.count(step + 1)};
    result.entered = result.next_count > 0 && own.ages[result.next_lane] == 1;
    result.shift = result.entered && rules.exits[action].oldest > 1 ? 1 : 0;
    return result;
  }

  const Transitions& rules;
  std::vector<Step> steps;
  std::vector<uint32_t> frames;  // by step
  std::vector<AgeRows> states;   // by action
  std::vector<Series> fires;     // by rule, then by lane of the action that it leaves
  std::vector<Series> passes;

 private:
  size_t add_row(Step step, int8_t label);
  void try_rules();

  std::span<const double* const> columns_;
  std::span<const Episode> episodes_;
  std::span<const int8_t> labels_;
  size_t least_steps_;
};

}  // namespace pilot
