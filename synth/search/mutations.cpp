#include "synth/search/mutations.hpp"

#include <algorithm>

#include "synth/features/sketches.hpp"

namespace pilot {
namespace {

using Kind = Token::Kind;

// The numbers keep their place among the feature's values, until they are fitted.
std::vector<Clause> with_each(const Clause& condition, size_t place,
                              const std::vector<const Feature*>& features) {
  const Token& old = condition[place];
  std::vector<Clause> variants(features.size(), condition);
  for (size_t i = 0; i < features.size(); ++i) {
    const double scale = features[i]->spread / old.feature->spread;
    const double threshold = features[i]->centre + (old.threshold - old.feature->centre) * scale;
    variants[i][place] = test_token(features[i], old.above, threshold, old.width * scale);
  }
  return variants;
}

std::vector<const Feature*> with_function_applied(FeaturePool& pool, const Feature* feature,
                                                  std::span<const Feature* const> partners,
                                                  bool over_time) {
  std::vector<const Feature*> made = applications(pool, feature, partners, over_time);
  if (feature->function == nullptr) return made;
  const auto rebuild = [&](const Function& function, size_t i, const Feature* part) {
    std::vector<const Feature*> arguments = feature->arguments;
    if (i < arguments.size()) arguments[i] = part;
    made.push_back(pool.apply(function, std::move(arguments)));
  };
  for (const Function& function : pool.functions()) {
    const bool alike = function.arity == feature->function->arity &&
                       (function.frames > 0) == (feature->function->frames > 0);
    if (alike &&
        (function.name == feature->function->name || function.frames == feature->function->frames))
      rebuild(function, SIZE_MAX, nullptr);
  }
  for (size_t i = 0; i < feature->arguments.size(); ++i) {
    const Feature* part = feature->arguments[i];
    if (feature->function->frames == 0) {
      for (const Feature* partner : partners) rebuild(*feature->function, i, partner);
    }
    for (const Feature* changed :
         with_function_applied(pool, part, {}, over_time && part->function == nullptr)) {
      rebuild(*feature->function, i, changed);
    }
  }
  std::erase(made, nullptr);
  std::erase(made, feature);
  return made;
}

std::vector<const Feature*> with_function_removed(FeaturePool& pool, const Feature* feature) {
  std::vector<const Feature*> made = feature->arguments;
  for (size_t i = 0; i < feature->arguments.size(); ++i) {
    std::vector<const Feature*> arguments = feature->arguments;
    for (const Feature* simpler : with_function_removed(pool, feature->arguments[i])) {
      arguments[i] = simpler;
      made.push_back(pool.apply(*feature->function, arguments));
    }
  }
  std::erase(made, nullptr);
  return made;
}

}  // namespace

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

std::vector<Clause> apply_function(FeaturePool& pool, const Clause& condition, size_t place,
                                   std::span<const Feature* const> partners, bool over_time) {
  return with_each(condition, place,
                   with_function_applied(pool, condition[place].feature, partners, over_time));
}

std::vector<Clause> remove_function(FeaturePool& pool, const Clause& condition, size_t place) {
  return with_each(condition, place, with_function_removed(pool, condition[place].feature));
}

std::optional<Clause> reset(const Clause& condition, const Token& predicate) {
  const auto nodes = [](const Token& token) {
    return token.feature == nullptr ? 0 : token.feature->nodes;
  };
  if (condition.size() == 1 && nodes(predicate) > nodes(condition[0])) return std::nullopt;
  return Clause{predicate};
}

}  // namespace pilot
