#include "synth/objective/condition.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "synth/random.hpp"

namespace pilot {

using Kind = Token::Kind;

Token chance_token(double p) {
  p = std::clamp(p, 1e-9, 1 - 1e-9);
  return {.kind = Kind::Chance, .threshold = std::log(p / (1 - p))};
}

Token test_token(const Feature* feature, bool above, double threshold, double width) {
  if (feature->is_flag()) return {Kind::Flag, above, false, feature};
  return {Kind::Compare, above, false, feature, threshold, width};
}

size_t size_of(const Clause& condition) {
  return static_cast<size_t>(std::ranges::count_if(condition, &Token::is_test));
}

size_t part_begin(const Clause& condition, size_t end) {
  for (int open = 1;; --end) {
    open += condition[end].is_predicate() ? -1 : 1;
    if (open == 0) return end;
  }
}

Clause negated(Clause condition) {
  for (Token& token : condition) {
    switch (token.kind) {
      case Kind::False: token.kind = Kind::True; break;
      case Kind::True: token.kind = Kind::False; break;
      case Kind::And: token.kind = Kind::Or; break;
      case Kind::Or: token.kind = Kind::And; break;
      case Kind::Chance: token.threshold = -token.threshold; break;
      case Kind::Compare: token.when_missing = !token.when_missing; [[fallthrough]];
      case Kind::Flag: token.above = !token.above; break;
    }
  }
  return condition;
}

Clause joined(Kind connective, Clause a, const Clause& b) {
  const bool neutral = connective == Kind::And;
  if (is_constant(b, neutral) || is_constant(a, !neutral)) return a;
  if (is_constant(a, neutral) || is_constant(b, !neutral)) return b;
  a.insert(a.end(), b.begin(), b.end());
  a.push_back({connective});
  return a;
}

uint64_t structure_of(const Clause& condition, bool with_numbers) {
  struct Part {
    Kind kind;
    uint64_t sum;  // over a run of one connective, so that neither order nor grouping counts
  };
  const auto closed = [](Part part) { return mix(static_cast<uint64_t>(part.kind), part.sum); };
  return closed(fold(
      condition,
      [&](const Token& token, size_t) {
        const uint64_t sides = (token.above ? 1U : 0U) + (token.when_missing ? 2U : 0U);
        const uint64_t numbers = with_numbers ? mix(std::bit_cast<uint64_t>(token.threshold),
                                                    std::bit_cast<uint64_t>(token.width))
                                              : 0;
        return Part{token.kind,
                    mix(token.feature == nullptr ? 0 : token.feature->hash, sides) + numbers};
      },
      [&](Kind kind, Part a, Part b) {
        return Part{kind,
                    (a.kind == kind ? a.sum : closed(a)) + (b.kind == kind ? b.sum : closed(b))};
      }));
}

}  // namespace pilot
