// The six mutations of the PILOT paper, each a splice of a condition. A place is a token's index.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "synth/features/pool.hpp"
#include "synth/objective/condition.hpp"

namespace pilot {

// 1. Joins a predicate to the part that ends at `place`. It takes the place of a lone constant.
Clause add_predicate(Clause condition, size_t place, Token::Kind connective,
                     const Token& predicate);

// 2. Removes the predicate at `place`. Removing the only one leaves `false`.
Clause remove_predicate(const Clause& condition, size_t place);

// 3. Turns the `and` at `place` into `or`, or the reverse.
Clause swap_connective(Clause condition, size_t place);

// 4. Every way that the units allow of applying a function to the feature at `place` or to a part
// of it, with `partners` as further arguments. A new application may take the outermost one's
// place.
std::vector<Clause> apply_function(FeaturePool& pool, const Clause& condition, size_t place,
                                   std::span<const Feature* const> partners, bool over_time);

// 5. Every way of putting an argument in the place of a function, in the feature at `place`.
std::vector<Clause> remove_function(FeaturePool& pool, const Clause& condition, size_t place);

// 6. Starts again from a simpler condition: one predicate. None if that is no simpler.
std::optional<Clause> reset(const Clause& condition, const Token& predicate);

}  // namespace pilot
