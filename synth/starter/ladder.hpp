// Laws for more and more hidden actions. Each count starts from the one below it, with one action
// split in two, which is far cheaper than a search of its own.
#pragma once

#include <functional>

#include "synth/fit/optimum.hpp"
#include "synth/observe/law_search.hpp"

namespace pilot::starter {

// Gives a sketch with that many actions, and `observe … ~ ??`.
using SketchFor = std::function<Program(size_t)>;

class Ladder {
 public:
  using Result = LawSearch::Result;

  // It fits one action to `training`, which is part of `whole`.
  Ladder(SketchFor sketch, const Table& whole, const Table& training);

  // The best that it has found for a count that it has reached.
  const Result& at(size_t actions) const { return best_.at(actions); }
  // Reaches the next count: with `any_laws`, or with plain levels alone.
  void climb(bool any_laws);
  // Tries to better the count below this one, by merging two of its actions.
  void descend(size_t actions);
  // Whether plain levels still gain by each action. A few laws that read the past can pass for
  // many levels, and then one action more gains nothing.
  bool levels_gain() const { return levels_gain_; }

 private:
  const LawSearch& search(size_t actions);
  // Action i takes the laws of `sources[i]`, with normal tails.
  Result refitted(const Result& from, const std::vector<size_t>& sources, const ByAction& weights,
                  size_t rounds);
  Result split(const Result& from);
  Result after(const Merge& merge, const Result& from);
  // Frees an action that is hardly needed, and splits another with it.
  Result resplit(Result from);
  Result with_best_laws(const Result& from);
  // The levels become lines in the inputs, if some action there has found one.
  void share_regressions(const Result& giver);

  SketchFor sketch_;
  const Table& whole_;
  const Table& training_;
  Settings settings_;
  Tally tally_;
  std::map<size_t, LawSearch> searches_;
  std::map<size_t, Result> best_;
  Result levels_;  // with the plainest laws
  bool levels_gain_ = true;
};

}  // namespace pilot::starter
