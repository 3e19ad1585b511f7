// Turns a policy back into a sketch that starts from what the policy says.
#pragma once

#include "lang/syntax/syntax.hpp"

namespace pilot {

enum class Reopen {
  // Each threshold, `soft`, `chance` and number in `observe` that is a literal becomes `?(n)`.
  Numbers,
  // Each rule's condition becomes `??(condition)`; numbers in `observe` become `?(n)`.
  Rules,
  // As Rules, with `observe` left as it is.
  OnlyRules,
  // As Rules, and the pairs that no rule covers are searched as well.
  AllPairs,
  // All rules give way to `rule * -> * when chance(?)`: the baseline of constant switching rates.
  ConstantRates,
};

Program reopen(const Program& policy, Reopen what);

}  // namespace pilot
