// The beam search in one hole: mutates the most promising conditions, fits each mutant with a
// kernel, and hands back the few that deserve an exact score.
#pragma once

#include "synth/search/hole.hpp"
#include "synth/settings.hpp"

namespace pilot {

// What every part of a search shares.
struct SearchContext {
  Scorer& scorer;
  FeaturePool& pool;
  const Settings& settings;
  Tally& tally;
};

struct Mutant {
  Clause condition;
  std::array<uint8_t, 6> lineage{};  // how often each mutation was applied to reach it
  double loss = 0;
  double length = 0;  // of the whole candidate with it
};

// No mutant reads the feature that is `tabu`.
std::vector<Mutant> propose(const SearchContext& context, Panel& panel, const Candidate& candidate,
                            const Hole& hole, const Weights& weights, const Feature* tabu,
                            Random& random);

}  // namespace pilot
