#include "synth/objective/condition.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "synth/invariant.hpp"
#include "synth/random.hpp"

namespace pilot {

using Kind = Token::Kind;

Token chance_token(double p, Tie tie) {
  p = std::clamp(p, 1e-9, 1 - 1e-9);
  return {.kind = Kind::Chance, .tie = tie, .location = std::log(p / (1 - p))};
}

Token test_token(const Feature* feature, bool above, Tie tie, double threshold, double width) {
  if (feature->is_flag()) return {.kind = Kind::Flag, .above = above, .feature = feature};
  return {Kind::Compare, above, false, false, feature, tie, threshold, width};
}

Token factor_token(const Feature* feature, double slope, Tie tie) {
  return {.kind = Kind::Factor, .feature = feature, .tie = tie, .location = slope};
}

size_t count_of(const Clause& condition, Kind kind) {
  return static_cast<size_t>(std::ranges::count(condition, kind, &Token::kind));
}

size_t size_of(const Clause& condition) {
  return static_cast<size_t>(std::ranges::count_if(condition, &Token::is_test));
}

bool reads_dwell(const Clause& condition) {
  return std::ranges::any_of(
      condition, [](const Token& t) { return t.is_test() && t.feature->reads_dwell(); });
}

bool is_well_formed(const Clause& condition) {
  // A part is a Chance if it is one or a rate, a Factor, And for any other, or False if ill formed.
  const auto leaf = [](const Token& token, size_t) {
    return token.kind == Kind::Chance || token.kind == Kind::Factor ? token.kind : Kind::And;
  };
  const auto is_truth = [](Kind part) { return part == Kind::And || part == Kind::Chance; };
  return is_truth(fold(condition, leaf, [&](Kind kind, Kind a, Kind b) {
    if (kind == Kind::Times) return a == Kind::Chance && b == Kind::Factor ? a : Kind::False;
    return is_truth(a) && is_truth(b) ? Kind::And : Kind::False;
  }));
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
      case Kind::Compare: token.when_missing = !token.when_missing; [[fallthrough]];
      case Kind::Chance:
      case Kind::Flag: token.above = !token.above; break;
      case Kind::Factor:
      case Kind::Times: invariant(false, "a rate is never negated");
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

void copy_numbers(const Clause& from, Clause& to) {
  for (Token& token : to) {
    const auto tied = token.tie == 0 ? from.end() : std::ranges::find(from, token.tie, &Token::tie);
    if (tied == from.end()) continue;
    token.location = tied->location;
    token.width = tied->width;
  }
}

uint64_t structure_of(const Clause& condition, const TieTest& counts) {
  struct Part {
    Kind kind;
    uint64_t sum;  // over a run of one connective, so that neither order nor grouping counts
  };
  const auto closed = [](Part part) { return mix(static_cast<uint64_t>(part.kind), part.sum); };
  return closed(fold(
      condition,
      [&](const Token& token, size_t) {
        const uint64_t form = (token.above ? 1U : 0U) + (token.when_missing ? 2U : 0U) +
                              (token.balanced ? 4U : 0U) +
                              std::bit_cast<uint64_t>(token.step.value_or(missing_value));
        return Part{token.kind, mix(token.is_test() ? token.feature->hash : 0, form) +
                                    (counts && counts(token.tie) ? token.tie : 0)};
      },
      [&](Kind kind, Part a, Part b) {
        return Part{kind,
                    (a.kind == kind ? a.sum : closed(a)) + (b.kind == kind ? b.sum : closed(b))};
      }));
}

}  // namespace pilot
