// A feature that several rules share cannot pay for a better one in any single rule. So a change of
// feature in one hole is also tried everywhere, and on the same formula of like columns.
#pragma once

#include "synth/search/beam.hpp"

namespace pilot {

// The same formula, with one column exchanged for a like one.
Features analogues(const SearchContext& context, const Feature* feature);

// `before` and `after` are the hole's old and new condition, and the candidate has the new one.
// None unless they differ in one comparison's feature, which stands elsewhere too. `salt` makes
// the new ties.
std::optional<Candidate> by_analogy(const SearchContext& context, Panel& panel, Candidate candidate,
                                    const Clause& before, const Clause& after, uint64_t salt);

}  // namespace pilot
