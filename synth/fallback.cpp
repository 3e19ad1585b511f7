#include "synth/fallback.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "synth/analysis/assessment.hpp"
#include "synth/analysis/baselines.hpp"

namespace pilot {
namespace {

// The policy's text, with a chance for each switch that it allows in place of its rules.
std::string with_rates(const Model& policy, const Model& rates, size_t frames) {
  std::set<std::pair<size_t, size_t>> allowed;
  for (const Rule& rule : policy.rules) {
    if (policy.graph.constant_value(rule.fires.p) != 0) allowed.emplace(rule.from, rule.to);
  }
  std::string text;
  for (const Statement& statement : policy.program.statements) {
    if (statement.keyword != Keyword::Rule) text += std::string(statement.span.text()) + "\n";
  }
  // One last line serves the switches that never occur, unless some are forbidden.
  const bool all_allowed = allowed.size() == rates.rules.size();
  double unseen = 0;
  for (const Rule& rule : rates.rules) {
    const double chance = rates.graph[rule.fires.p].value;
    if (all_allowed && chance * static_cast<double>(frames) < 0.01) {
      unseen = std::max(unseen, chance);
    } else if (allowed.contains({rule.from, rule.to})) {
      text += fmt::format("rule {} -> {} when chance({:.4g})\n", policy.actions[rule.from].name,
                          policy.actions[rule.to].name, chance);
    }
  }
  return unseen > 0 ? text + fmt::format("rule * -> * when chance({:.1g})\n", unseen) : text;
}

}  // namespace

void keep_up_with_constant_rates(const Table& table, Synthesis& result) {
  const Model& policy = result.policy;
  std::string text = with_rates(policy, constant_rates(policy, table), table.frames());
  Model rates = compile_policy(parse_revision(policy.program, text));
  const Fit own = fit_of(policy, table, replay(policy, table));
  const Fit plain = fit_of(rates, table, replay(rates, table));
  if (own.log_likelihood >= plain.log_likelihood ||
      (!result.reading.is_literal() && own.figures.overall_kappa > plain.figures.overall_kappa))
    return;
  result.text = std::move(text);
  result.policy = std::move(rates);
  result.reading = {};
  result.parameters = result.observed_parameters + result.policy.rules.size();
  result.notes.emplace_back(
      "the run ended before any rule had done better than constant rates, so the policy has those");
}

}  // namespace pilot
