#include "synth/search/hole.hpp"

#include <algorithm>

namespace pilot {

Hole Hole::copies(const Candidate& candidate, size_t site) {
  Hole hole;
  for (size_t other = 0; other < candidate.sites.size(); ++other) {
    if (candidate.sites[other] == candidate.sites[site]) hole.sites.push_back(other);
  }
  return hole;
}

std::vector<Clause> Hole::contents(const Candidate& candidate) const {
  std::vector<Clause> all;
  for (const size_t site : sites) {
    const Clause& condition = candidate.sites[site];
    if (!comparison && std::ranges::count(all, condition) == 0) all.push_back(condition);
    for (Token token : condition) {
      if (!holds(token)) continue;
      token.above = comparison->above;
      token.when_missing = comparison->when_missing;
      return {{token}};
    }
  }
  return all;
}

void Hole::fill(const Candidate& candidate, const Clause& condition,
                std::vector<Clause>& filled) const {
  for (const size_t site : sites) {
    filled[site] = comparison ? Clause() : condition;
    for (const Token& token : comparison ? candidate.sites[site] : Clause()) {
      if (!holds(token)) {
        filled[site].push_back(token);
        continue;
      }
      for (Token part : token.above == comparison->above ? condition : negated(condition)) {
        part.when_missing = part.kind == Token::Kind::Compare && token.when_missing;
        filled[site].push_back(part);
      }
    }
  }
}

Clause Hole::outside(const Candidate& candidate) const {
  Clause tokens;
  for (size_t site = 0; site < candidate.sites.size(); ++site) {
    for (const Token& token : candidate.sites[site]) {
      const auto same = [&](const Token& t) {
        return t.tie == token.tie && t.feature == token.feature;
      };
      if (token.tie == 0 || std::ranges::any_of(tokens, same)) continue;
      if (std::ranges::count(sites, site) == 0 || (comparison && !holds(token)))
        tokens.push_back(token);
    }
  }
  return tokens;
}

Weights Hole::weights(Scorer& scorer, Panel& panel, const Candidate& candidate, double doubt,
                      Random& random) const {
  std::array<std::vector<Clause>, 2> extremes{candidate.sites, candidate.sites};
  fill(candidate, {constant_token(true)}, extremes[0]);
  fill(candidate, {constant_token(false)}, extremes[1]);
  // The rules, by their condition as it is, with the hole true and with it false.
  std::vector<std::array<Clause, 3>> forms;
  std::vector<std::vector<size_t>> rules;
  std::set<size_t> seen;
  const Outline& outline = scorer.outline();
  for (const size_t site : sites) {
    for (const size_t rule : outline.rules_of(site)) {
      if (!seen.insert(rule).second) continue;
      const std::array form{outline.assemble(rule, candidate.sites),
                            outline.assemble(rule, extremes[0]),
                            outline.assemble(rule, extremes[1])};
      const auto index = static_cast<size_t>(std::ranges::find(forms, form) - forms.begin());
      if (index == forms.size()) forms.push_back(form);
      rules.resize(forms.size());
      rules[index].push_back(rule);
    }
  }

  const Floats blank(panel.rows());
  Weights total{blank, blank, blank};
  const auto add = [&](size_t row, const Weights& own, size_t i, float times) {
    const float before = total.fired[row] + total.passed[row];
    const float weight = times * (own.fired[i] + own.passed[i]);
    total.fired[row] += times * own.fired[i];
    total.passed[row] += times * own.passed[i];
    total.p[row] += (own.p[i] - total.p[row]) * weight / (before + weight + 1e-30F);
  };
  const std::vector<Weights> all = scorer.weights(candidate, rules, panel.frames(), doubt);
  for (size_t k = 0; k < forms.size(); ++k) {
    const auto& [now, if_true, if_false] = forms[k];
    if (is_constant(if_true, true) && is_constant(if_false, false)) {
      for (size_t row = 0; row < panel.rows(); ++row) add(row, all[k], row, 1);
      continue;
    }
    Problem whole(scorer, panel, all[k], panel.rows(), random);
    const Weights own = whole.narrowed(contents(candidate)[0], if_true, if_false);
    for (size_t i = 0; i < whole.rows().size(); ++i)
      add(whole.rows()[i], own, i, 1 / panel.inflation()[whole.rows()[i]]);
  }
  return total;
}

}  // namespace pilot
