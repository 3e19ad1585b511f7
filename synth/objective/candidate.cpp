#include "synth/objective/candidate.hpp"

#include <algorithm>
#include <set>

#include "lang/edit/fill.hpp"
#include "lang/edit/star.hpp"
#include "lang/syntax/rates.hpp"

namespace pilot {

Outline::Outline(const Model& model, FeaturePool& pool, size_t max_size)
    : model_(model), max_size_(max_size), places_(model.sites.size()) {
  for (size_t rule = 0; rule < model.rules.size(); ++rule)
    index(model.rules[rule].skeleton, rule, false, pool);
  const auto& statements = model.program.statements;
  std::map<std::pair<size_t, size_t>, std::vector<size_t>> alike;
  for (size_t r = 0; r < model.rules.size(); ++r) {
    const Rule& rule = model.rules[r];
    if (first_hole(statements[rule.statement]) != nullptr)
      alike[{rule.statement, rule.to}].push_back(r);
  }
  for (auto& entry : alike) alike_.push_back(std::move(entry.second));
  for (size_t site = 0; site < places_.size(); ++site) {
    if (!model.sites[site].in_declaration) continue;
    const Span hole = model.sites[site].span;
    const auto holder = std::ranges::find_if(statements, [&](const Statement& s) {
      return s.span.source == hole.source && s.span.begin <= hole.begin && hole.end <= s.span.end;
    });
    places_[site].horizon = static_cast<size_t>(holder - statements.begin());
  }
}

void Outline::index(const Skeleton& skeleton, size_t rule, bool negated, FeaturePool& pool) {
  if (skeleton.kind == Skeleton::Kind::Given) given_[skeleton.given.p] = pool.adopt(skeleton.given);
  if (skeleton.kind == Skeleton::Kind::Site) {
    Place& place = places_[skeleton.site];
    if (std::ranges::count(place.rules, rule) == 0) place.rules.push_back(rule);
    place.negated = place.negated || negated;
  }
  for (const Skeleton& part : skeleton.parts)
    index(part, rule, negated || skeleton.kind == Skeleton::Kind::Not, pool);
}

Clause Outline::assemble(size_t rule, const std::vector<Clause>& sites) const {
  return assemble(model_.rules[rule].skeleton, sites);
}

Clause Outline::assemble(const Skeleton& skeleton, const std::vector<Clause>& sites) const {
  using Kind = Skeleton::Kind;
  if (skeleton.kind == Kind::Given) return {test_token(given_.at(skeleton.given.p), true)};
  if (skeleton.kind == Kind::Site) return sites[skeleton.site];
  Clause first = assemble(skeleton.parts[0], sites);
  if (skeleton.kind == Kind::Not) return negated(std::move(first));
  return joined(skeleton.kind == Kind::And ? Token::Kind::And : Token::Kind::Or, std::move(first),
                assemble(skeleton.parts[1], sites));
}

bool Outline::is_live(size_t rule, const std::vector<Clause>& sites) const {
  const Skeleton& skeleton = model_.rules[rule].skeleton;
  if (skeleton.kind == Skeleton::Kind::Given)
    return !is_catch_all(model_.program.statements[model_.rules[rule].statement]);
  return skeleton.kind == Skeleton::Kind::Site ? !is_constant(sites[skeleton.site], false)
                                               : !is_constant(assemble(skeleton, sites), false);
}

std::vector<size_t> Outline::order(const Candidate& candidate, std::span<const size_t> also) const {
  std::vector<size_t> rules(also.begin(), also.end());
  for (size_t rule = 0; rule < model_.rules.size(); ++rule) {
    if (is_live(rule, candidate.sites)) rules.push_back(rule);
  }
  sort_by_priority(model_, candidate.priority, rules);
  rules.erase(std::unique(rules.begin(), rules.end()), rules.end());
  return rules;
}

bool Outline::allows(size_t site, const Clause& condition) const {
  const Site::Kind kind = model_.sites[site].kind;
  const Token& first = condition[0];
  if (kind != Site::Kind::Condition &&
      (condition.size() > 1 || first.kind != Token::Kind::Compare || first.when_missing ||
       first.above != (kind == Site::Kind::Above))) {
    return false;
  }
  return std::ranges::all_of(condition, [&](const Token& token) {
    return !token.is_test() || (allows(site, token.feature) &&
                                !(token.kind == Token::Kind::Factor && places_[site].negated));
  });
}

std::vector<bool> Outline::repeats(const std::vector<Clause>& sites) const {
  std::vector<bool> repeated(model_.rules.size());
  for (const std::vector<size_t>& rules : alike_) {
    std::vector<size_t> live;
    std::vector<Clause> conditions;
    for (const size_t rule : rules) {
      if (is_live(rule, sites)) conditions.push_back(assemble(live.emplace_back(rule), sites));
    }
    const auto star = starred(conditions, rules.size());
    for (size_t i = 0; star && i < live.size(); ++i)
      repeated[live[i]] = i != *star && conditions[i] == conditions[*star];
  }
  return repeated;
}

size_t Outline::size_of(const std::vector<Clause>& sites) const {
  size_t size = model_.size();
  const auto found = [&](const auto& self, const Skeleton& part) -> size_t {
    size_t tests = part.kind == Skeleton::Kind::Site ? pilot::size_of(sites[part.site]) : 0;
    for (const Skeleton& inner : part.parts) tests += self(self, inner);
    return tests;
  };
  const std::vector<bool> repeated = repeats(sites);
  std::set<size_t> counted;
  for (size_t r = 0; r < repeated.size(); ++r) {
    const Rule& rule = model_.rules[r];
    // The rules of a line with no hole of its own stay one line.
    const bool copied = first_hole(model_.program.statements[rule.statement]) != nullptr;
    if (repeated[r]) size -= rule.size;
    if (!repeated[r] && (copied || counted.insert(rule.statement).second))
      size += found(found, rule.skeleton);
  }
  return size;
}

}  // namespace pilot
