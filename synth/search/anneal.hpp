// Simulated annealing on the mutations that need no fit: they rearrange comparisons whose numbers
// are known. A step costs one exact score, so it reaches what takes changes to several rules at
// once.
#pragma once

#include "synth/search/beam.hpp"

namespace pilot {

// Changes only these sites, and draws on the comparisons of the candidate, their analogues, and
// those in `others`. Leaves the best that it met or, if that is the start, where it ended.
void anneal(const SearchContext& context, Candidate& candidate, const std::vector<size_t>& sites,
            const Clause& others, double rate, Random& random);

}  // namespace pilot
