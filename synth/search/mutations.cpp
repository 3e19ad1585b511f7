#include "synth/search/mutations.hpp"

namespace pilot {

using Kind = Token::Kind;

Clause replaced(const Clause& condition, size_t place, const Clause& part) {
  const auto at = [&](size_t i) { return condition.begin() + static_cast<ptrdiff_t>(i); };
  Clause whole(condition.begin(), at(part_begin(condition, place)));
  whole.insert(whole.end(), part.begin(), part.end());
  whole.insert(whole.end(), at(place + 1), condition.end());
  return whole;
}

Clause part_at(const Clause& condition, size_t place) {
  return {&condition[part_begin(condition, place)], &condition[place] + 1};
}

Clause add_predicate(Clause condition, size_t place, Kind connective, const Token& predicate) {
  if (is_constant(condition, false) || is_constant(condition, true)) return {predicate};
  condition.insert(condition.begin() + static_cast<ptrdiff_t>(place) + 1,
                   {predicate, {connective}});
  return condition;
}

Clause remove_predicate(const Clause& condition, size_t place) {
  const Clause rest = fold(
      condition,
      [&](const Token& token, size_t i) { return i == place ? Clause() : Clause{token}; },
      [](Kind kind, Clause a, Clause b) {
        return a.empty() ? std::move(b) : b.empty() ? std::move(a) : joined(kind, std::move(a), b);
      });
  return rest.empty() ? Clause{constant_token(false)} : rest;
}

Clause swap_connective(Clause condition, size_t place) {
  Kind& kind = condition[place].kind;
  kind = kind == Kind::And ? Kind::Or : Kind::And;
  return condition;
}

}  // namespace pilot
