// Smaller candidates, for a size limit and for the front.
#pragma once

#include <optional>

#include "synth/objective/scorer.hpp"

namespace pilot {

// One predicate, taken out of a condition and all its copies.
struct Removal {
  size_t site = 0;
  Token test;
  bool leaves_chance = false;
  Candidate result;  // fitted

  // Gives whether the predicate was there, and could go.
  bool apply(const Outline& outline, Candidate& candidate) const;
};

// For each test its best removal; the one that is missed least first. With `chances`, a chance
// beside a test may go too.
std::vector<Removal> removals_from(Scorer& scorer, const Candidate& candidate,
                                   bool chances = false);

// The first of those, fitted anew; none if nothing may go.
std::optional<Candidate> pruned(Scorer& scorer, const Candidate& candidate, bool chances = false);

}  // namespace pilot
