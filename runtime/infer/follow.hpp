// A policy run over frames as they arrive. It keeps, for each episode, only what its windows and
// its filter carry from one frame to the next.
#pragma once

#include <optional>
#include <unordered_map>

#include "runtime/data/arrange.hpp"
#include "runtime/eval/machine.hpp"
#include "runtime/infer/decisions.hpp"
#include "runtime/infer/filter.hpp"

namespace pilot {

class Follower {
 public:
  // The mode must not look ahead.
  Follower(Model policy, Mode mode);
  Follower(const Follower&) = delete;
  Follower& operator=(const Follower&) = delete;

  // As decide() on the whole episodes would. Throws UserError if one has been forgotten.
  Decided decide(const Batch& batch);
  // Once it has twice this many episodes, forgets those that it has not seen for longest.
  void keep(size_t episodes);

 private:
  struct State {
    size_t seen = 0;
    std::vector<Memory> memories;
    std::optional<size_t> action;  // the likeliest on its last frame
    Carried carried;
  };

  Table recall(const Batch& batch, std::span<State> states);
  std::vector<State> take_states(const Batch& batch);

  Model present_;  // the policy, reading as columns what `past_` works out
  Mode mode_;
  Schedule past_;
  View view_{std::vector<const double*>(), {}};
  Machine machine_{past_, view_};
  std::unordered_map<size_t, State> states_;  // by strand
  size_t episodes_seen_ = 0;
};

}  // namespace pilot
