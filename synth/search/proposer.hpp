// The incremental search for one hole: mutates the most promising conditions, fits each mutant with
// a kernel, and hands back the few that deserve an exact score.
#pragma once

#include "synth/search/problem.hpp"
#include "synth/settings.hpp"

namespace pilot {

// What every part of a search shares.
struct SearchContext {
  Scorer& scorer;
  FeaturePool& pool;
  std::span<const Feature* const> sketches;  // cheapest first
  const Settings& settings;
  Tally& tally;
};

struct Brief {
  double doubt = 0;       // see Scorer::weights
  bool free_run = false;  // likewise
  size_t sketches = 0;    // how many to screen
  size_t expansions = 2;  // how many conditions to mutate
  size_t shortlist = 8;
  bool borrows = false;              // also try the other rules' conditions as they are
  const Feature* offered = nullptr;  // priced as if another rule had paid for it
  const Feature* banned = nullptr;
  std::vector<Clause>* near_misses = nullptr;  // takes what scored nearly as well as the best
};

struct Candidate {
  Clause condition;
  double loss = 0;
  double price = 0;
  std::array<uint8_t, 6> lineage{};  // how often each mutation was applied to reach it
  bool expanded = false;
};

std::vector<Candidate> propose(const SearchContext& context, const Draft& draft, size_t site,
                               const Brief& brief, Random& random);

}  // namespace pilot
