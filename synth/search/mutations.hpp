// The six mutations of the PILOT paper, each a splice of a condition. A place is a token's index.
// apply_function and remove_function put a test of a related feature at a place; the features are
// in synth/features/sketches.hpp.
#pragma once

#include "synth/objective/condition.hpp"

namespace pilot {

// The condition with `part` instead of the part that ends at `place`.
Clause replaced(const Clause& condition, size_t place, const Clause& part);
Clause part_at(const Clause& condition, size_t place);

// Joins a predicate to the part that ends at `place`. It takes the place of a lone constant.
Clause add_predicate(Clause condition, size_t place, Token::Kind connective,
                     const Token& predicate);

// Removes the predicate at `place`. Removing the only one leaves `false`.
Clause remove_predicate(const Clause& condition, size_t place);

// Turns the `and` at `place` into `or`, or the reverse.
Clause swap_connective(Clause condition, size_t place);

}  // namespace pilot
