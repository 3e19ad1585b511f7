#include "synth/search/analogy.hpp"

#include <algorithm>
#include <cmath>

namespace pilot {
namespace {

// The one comparison of `a` whose feature `b` lacks.
const Token* only_in(const Clause& a, const Clause& b) {
  const Token* found = nullptr;
  for (const Token& token : a) {
    if (!token.is_test() || std::ranges::count(b, token.feature, &Token::feature) > 0) continue;
    if (found != nullptr || token.kind != Token::Kind::Compare) return nullptr;
    found = &token;
  }
  return found;
}

const Feature* with_column(FeaturePool& pool, const Feature* feature, const Feature* from,
                           const Feature* to) {
  if (feature->function == nullptr) return feature == from ? to : feature;
  Features arguments;
  for (const Feature* argument : feature->arguments)
    arguments.push_back(with_column(pool, argument, from, to));
  return pool.apply(*feature->function, std::move(arguments));
}

}  // namespace

Features analogues(const SearchContext& context, const Feature* feature) {
  FeaturePool& pool = context.pool;
  Features columns;
  const auto collect = [&](const auto& self, const Feature* part) -> void {
    if (part->function == nullptr) columns.push_back(part);
    for (const Feature* argument : part->arguments) self(self, argument);
  };
  // One with a window would cost a pass over the data.
  if (feature->nodes >= 3 && !feature->temporal && context.scorer.tuning().analogy > 0)
    collect(collect, feature);
  Features made;
  for (const Feature* column : columns) {
    for (const Feature* other : pool.given()) {
      const Feature* analogue =
          &other->type() == &column->type() && std::ranges::count(columns, other) == 0
              ? with_column(pool, feature, column, other)
              : nullptr;
      if (analogue != nullptr && are_alike(analogue, feature)) made.push_back(analogue);
    }
  }
  return made;
}

std::optional<Candidate> by_analogy(const SearchContext& context, Panel& panel, Candidate candidate,
                                    const Clause& before, const Clause& after, uint64_t salt) {
  const Token* old = only_in(before, after);
  const Token* fresh = only_in(after, before);
  if (old == nullptr || fresh == nullptr || context.scorer.tuning().analogy == 0)
    return std::nullopt;
  const bool rises = old->above == fresh->above;
  // Another threshold keeps its place among the feature's values.
  const auto moved = [&](const Token& token) {
    const Series from = sorted_finite(*panel.values(*old->feature));
    const Series to = sorted_finite(*panel.values(*fresh->feature));
    const auto rank =
        static_cast<size_t>(std::ranges::lower_bound(from, token.location) - from.begin()) *
        (to.size() - 1) / std::max<size_t>(from.size(), 1);
    Token own = *fresh;
    own.tie = mix(token.tie, salt);
    own.balanced = false;
    own.location = to[rises ? rank : to.size() - 1 - rank];
    own.width =
        std::max(token.width / old->feature->scale.spread, 0.02) * fresh->feature->scale.spread;
    return own;
  };

  std::map<Tie, Token> numbers{{old->tie, *fresh}};
  bool changed = false;
  for (size_t site = 0; site < candidate.sites.size(); ++site) {
    for (Token& token : candidate.sites[site]) {
      if (token.kind != Token::Kind::Compare || token.tie == fresh->tie ||
          !are_alike(token.feature, old->feature))
        continue;
      const Feature* feature =
          token.feature == old->feature
              ? fresh->feature
              : with_column(context.pool, fresh->feature, substitute(old->feature, token.feature),
                            substitute(token.feature, old->feature));
      if (feature == nullptr || (feature == fresh->feature) != (token.feature == old->feature) ||
          !are_alike(feature, fresh->feature) || context.pool.measure(*feature).spread == 0)
        continue;
      if (!numbers.contains(token.tie)) numbers[token.tie] = moved(token);
      Token own = numbers[token.tie];
      own.feature = feature;
      own.above = token.above == rises;
      own.when_missing = token.when_missing;
      token = own;
      changed = true;
    }
    if (!context.scorer.outline().allows(site, candidate.sites[site])) return std::nullopt;
  }
  return changed ? std::optional(std::move(candidate)) : std::nullopt;
}

}  // namespace pilot
