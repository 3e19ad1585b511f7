// A condition as the search holds it: predicates joined by and and or, in postfix order.
#pragma once

#include <cstdint>
#include <vector>

#include "synth/features/feature.hpp"

namespace pilot {

// One element of a condition. `not` is folded into the predicates.
struct Token {
  enum class Kind : uint8_t { False, True, Chance, Flag, Compare, And, Or };

  Kind kind = Kind::False;
  bool above = true;          // Flag, Compare: whether it holds for high values
  bool when_missing = false;  // Compare: whether it holds for a missing value, as a `not` does
  const Feature* feature = nullptr;
  double threshold = 0;  // for Chance, the log-odds
  double width = 1;

  bool is_predicate() const { return kind < Kind::And; }
  bool is_test() const { return kind == Kind::Flag || kind == Kind::Compare; }
  // `a > b`: a difference against 0, which is no fitted number.
  bool is_balance() const {
    return kind == Kind::Compare && threshold == 0 && feature->is_difference();
  }
  // Comparisons with the same numbers on like features are tied: they are fitted as one.
  bool tied_to(const Token& other) const {
    return kind == Kind::Compare && other.kind == kind && threshold == other.threshold &&
           width == other.width && are_alike(feature, other.feature);
  }
  bool operator==(const Token&) const = default;
};

using Clause = std::vector<Token>;

inline Token constant_token(bool value) { return {value ? Token::Kind::True : Token::Kind::False}; }
Token chance_token(double p);
// A comparison, or for a flag the flag itself.
Token test_token(const Feature* feature, bool above, double threshold = 0, double width = 1);

inline bool is_constant(const Clause& condition, bool value) {
  return condition.size() == 1 && condition[0].kind == constant_token(value).kind;
}

// The number of comparisons and flags.
size_t size_of(const Clause& condition);

// Where the part that ends at `end` begins.
size_t part_begin(const Clause& condition, size_t end);

Clause negated(Clause condition);
// Folds `true` and `false` away.
Clause joined(Token::Kind connective, Clause a, const Clause& b);

// The same for conditions that differ only in their order or, unless `with_numbers`, their numbers.
uint64_t structure_of(const Clause& condition, bool with_numbers = false);

// Evaluates bottom up: `leaf(token, place)` and `join(kind, a, b)`.
template <class Leaf, class Join>
auto fold(const Clause& condition, Leaf leaf, Join join) {
  std::vector<decltype(leaf(condition[0], size_t{0}))> stack;
  for (size_t i = 0; i < condition.size(); ++i) {
    if (condition[i].is_predicate()) {
      stack.push_back(leaf(condition[i], i));
      continue;
    }
    auto second = std::move(stack.back());
    stack.pop_back();
    stack.back() = join(condition[i].kind, std::move(stack.back()), std::move(second));
  }
  return std::move(stack.back());
}

}  // namespace pilot
