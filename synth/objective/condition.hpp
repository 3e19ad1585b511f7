// A condition as the search holds it: predicates and connectives, in postfix order.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "synth/features/feature.hpp"

namespace pilot {

// The identity of a predicate's numbers. Predicates with one tie have the same numbers, which are
// fitted and described once.
using Tie = uint64_t;
using TieTest = std::function<bool(Tie)>;

// One element of a condition. `not` is folded into the predicates. A Chance with Factors joined to
// it by Times is a rate.
struct Token {
  enum class Kind : uint8_t { False, True, Chance, Flag, Compare, Factor, And, Or, Times };

  Kind kind = Kind::False;
  bool above = true;  // whether it holds for high values; for a Chance, that it is not negated
  bool when_missing = false;  // Compare: whether it holds for a missing value, as a `not` does
  bool balanced = false;      // Compare: `a > b`, a difference whose threshold stays at 0
  const Feature* feature = nullptr;
  Tie tie = 0;
  // Compare: the threshold. Chance: the log-odds or, in a rate, the log-hazard. Factor: how much
  // that grows with each spread of the feature.
  double location = 0;
  double width = 1;
  double least = -infinity;  // Compare: the range of the data, which the threshold stays in
  double most = infinity;
  // Factor: if it has one, `location` is added to the log-hazard on the `above` side of this value.
  std::optional<double> step;

  bool is_predicate() const { return kind < Kind::And; }
  bool is_test() const { return feature != nullptr; }
  bool operator==(const Token&) const = default;
};

using Clause = std::vector<Token>;

inline Token constant_token(bool value) { return {value ? Token::Kind::True : Token::Kind::False}; }
Token chance_token(double p, Tie tie);
// A comparison, or for a flag the flag itself.
Token test_token(const Feature* feature, bool above, Tie tie = 0, double threshold = 0,
                 double width = 1);
Token factor_token(const Feature* feature, double slope, Tie tie);

inline bool is_constant(const Clause& condition, bool value) {
  return condition.size() == 1 && condition[0].kind == constant_token(value).kind;
}
size_t count_of(const Clause& condition, Token::Kind kind);

// The number of comparisons, flags and factors.
size_t size_of(const Clause& condition);

bool reads_dwell(const Clause& condition);

// Whether each factor multiplies a chance, and nothing else is multiplied.
bool is_well_formed(const Clause& condition);

// Where the part that ends at `end` begins.
size_t part_begin(const Clause& condition, size_t end);

// Of a condition with no rate.
Clause negated(Clause condition);
// Folds `true` and `false` away.
Clause joined(Token::Kind connective, Clause a, const Clause& b);

// Gives each predicate of `to` the numbers of one in `from` that has its tie.
void copy_numbers(const Clause& from, Clause& to);

// The same for conditions that differ only in their order, their numbers and the ties that do not
// count.
uint64_t structure_of(const Clause& condition, const TieTest& counts = {});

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
