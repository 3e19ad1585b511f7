#include "synth/objective/draft.hpp"

#include <algorithm>

namespace pilot {

Outline::Outline(const Model& model, FeaturePool& pool)
    : model_(model), rules_of_(model.sites.size()) {
  std::map<std::pair<size_t, size_t>, std::vector<size_t>> lines;
  for (size_t rule = 0; rule < model.rules.size(); ++rule) {
    index(model.rules[rule].skeleton, rule, pool);
    const size_t statement = model.rules[rule].statement;
    const Expr* hole = first_hole(model.program.statements[statement]);
    if (hole != nullptr && model.rules[rule].skeleton.kind != Skeleton::Kind::Given) {
      lines[{model.rules[rule].from, statement}].push_back(rule);
    }
  }
  for (const auto& line : lines) {
    if (line.second.size() > 1) reorderable_.push_back(line.second);
  }
  for (const Site& site : model.sites) {
    const auto& statements = model.program.statements;
    const auto holder = std::ranges::find_if(statements, [&](const Statement& s) {
      return s.span.source == site.span.source && s.span.begin <= site.span.begin &&
             site.span.end <= s.span.end;
    });
    horizons_.push_back(site.in_declaration ? static_cast<size_t>(holder - statements.begin())
                                            : SIZE_MAX);
  }
}

void Outline::index(const Skeleton& skeleton, size_t rule, FeaturePool& pool) {
  if (skeleton.kind == Skeleton::Kind::Given) given_[skeleton.given.p] = pool.adopt(skeleton.given);
  if (skeleton.kind == Skeleton::Kind::Site &&
      std::ranges::count(rules_of_[skeleton.site], rule) == 0) {
    rules_of_[skeleton.site].push_back(rule);
  }
  for (const Skeleton& part : skeleton.parts) index(part, rule, pool);
}

Assembled Outline::assemble(size_t rule, const std::vector<Clause>& sites) const {
  return assemble(model_.rules[rule].skeleton, sites);
}

Assembled Outline::assemble(const Skeleton& skeleton, const std::vector<Clause>& sites) const {
  if (skeleton.kind == Skeleton::Kind::Given) {
    return {{test_token(given_.at(skeleton.given.p), true)}, {{.given = skeleton.given}}};
  }
  if (skeleton.kind == Skeleton::Kind::Site) {
    Assembled whole{sites[skeleton.site]};
    for (size_t place = 0; place < whole.condition.size(); ++place)
      whole.origins.push_back({skeleton.site, place});
    return whole;
  }
  Assembled a = assemble(skeleton.parts[0], sites);
  if (skeleton.kind == Skeleton::Kind::Not) {
    a.condition = negated(std::move(a.condition));
    for (Assembled::Origin& origin : a.origins) origin.negated = !origin.negated;
    return a;
  }
  Assembled b = assemble(skeleton.parts[1], sites);
  const auto connective = skeleton.kind == Skeleton::Kind::And ? Token::Kind::And : Token::Kind::Or;
  Clause both = joined(connective, a.condition, b.condition);
  if (both == a.condition) return a;
  if (both == b.condition) return b;
  a.origins.insert(a.origins.end(), b.origins.begin(), b.origins.end());
  a.origins.emplace_back();
  return {std::move(both), std::move(a.origins)};
}

bool Outline::allows(size_t site, const Clause& condition) const {
  const Site::Kind kind = model_.sites[site].kind;
  const Token& first = condition[0];
  if (kind != Site::Kind::Condition &&
      (condition.size() > 1 || first.kind != Token::Kind::Compare || first.when_missing ||
       first.above != (kind == Site::Kind::Above))) {
    return false;
  }
  return std::ranges::all_of(
      condition, [&](const Token& t) { return t.feature == nullptr || allows(site, t.feature); });
}

size_t Outline::size_of(const std::vector<Clause>& sites) const {
  size_t size = 0;
  for (size_t rule = 0; rule < model_.rules.size(); ++rule) {
    if (is_constant(assemble(rule, sites).condition, false)) continue;
    const auto count = [&](const auto& self, const Skeleton& part) -> void {
      if (part.kind == Skeleton::Kind::Site) size += pilot::size_of(sites[part.site]);
      for (const Skeleton& inner : part.parts) self(self, inner);
    };
    size += model_.rules[rule].size;
    count(count, model_.rules[rule].skeleton);
  }
  return size;
}

}  // namespace pilot
