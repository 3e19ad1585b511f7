// Turns a policy back into a sketch that starts from what the policy says.
#pragma once

#include "lang/syntax/syntax.hpp"

namespace pilot {

enum class Reopen {
  // Each threshold, `soft`, `chance`, rate, step, multiplier and number in `observe` that is a
  // literal becomes `?(n)`.
  Numbers,
  // As Numbers, but pairs and actions go on sharing theirs, by way of a `let`. Where such a number
  // is a sum, its constant and coefficients become `?(n)` too, as do those that a `let` names.
  SharedNumbers,
  // Each rule's condition becomes `??(condition)`; numbers in `observe` become `?(n)`.
  Rules,
  // As Rules, with `observe` left as it is.
  OnlyRules,
  // As Rules, and the pairs that no rule but a catch-all covers are searched as well.
  AllPairs,
};

// A catch-all (see is_catch_all) stays as it is, except under AllPairs.
Program reopen(const Program& policy, Reopen what);

}  // namespace pilot
