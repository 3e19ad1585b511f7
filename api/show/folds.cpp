#include "api/show/folds.hpp"

#include <fmt/core.h>

#include "api/report/wording.hpp"

namespace pilot::jobs {
namespace {

Json fold_json(const Fold& fold) {
  Json object{{"held_out", fold.held_out}};
  object.update(to_json(*fold.assessed[0].held_out));
  object["size"] = fold.policy.size();
  object["rules"] = Json::array();
  for (const Statement& statement : fold.policy.program.statements) {
    if (statement.keyword == Keyword::Rule) object["rules"].push_back(print(statement));
  }
  for (const Assessed& baseline : std::span(fold.assessed).subspan(1))
    object["baselines"][baseline.name] = to_json(*baseline.held_out);
  return object;
}

std::string pooled_text(const Pooled& figure, int digits) {
  return fmt::format("{0:.{3}f} ({1:.{3}f} to {2:.{3}f})", figure.value + 0.0, figure.low + 0.0,
                     figure.high + 0.0, digits);
}

std::string recurrence_text(const Recurrence& one, size_t folds) {
  return fmt::format("    {} of {}  {}{}{}\n", one.found, folds, one.text, recurrence_details(one),
                     one.is_doubtful(folds) ? "  (doubtful)" : "");
}

}  // namespace

Json folds_json(const Model& policy, const CrossValidation& result) {
  Json object;
  for (const Fold& fold : result.folds) object["folds"].push_back(fold_json(fold));
  for (const PooledFit& fit : result.pooled) {
    Json entry{{"total_log_likelihood", pooled_json(fit.log_likelihood)}};
    if (&fit != result.pooled.data()) entry["policy_gain"] = pooled_json(fit.policy_gain);
    if (fit.accuracy) entry["accuracy"] = pooled_json(*fit.accuracy);
    if (fit.overall_kappa) entry["overall_kappa"] = pooled_json(*fit.overall_kappa);
    object["cross_validation"][fit.name] = std::move(entry);
  }
  object["stability"] = Json::array();
  for (const Recurrence& one : result.recurrences) {
    object["stability"].push_back({{"from", end_name(policy, one.line.from)},
                                   {"to", end_name(policy, one.line.to)},
                                   {"comparison", one.text},
                                   {"found", one.found},
                                   {"related", one.related},
                                   {"numbers", one.numbers},
                                   {"unit", one.unit}});
  }
  return object;
}

std::string folds_text(const Model& policy, const CrossValidation& result) {
  size_t groups = 0;
  for (const Fold& fold : result.folds) groups += fold.held_out.size();
  std::string text = fmt::format("Held out in {} folds, with 95 % intervals over the {} groups\n",
                                 result.folds.size(), groups);
  for (const PooledFit& fit : result.pooled) {
    const auto row = [&](std::string_view name, const std::optional<Pooled>& figure, int digits) {
      if (figure) text += fmt::format("    {:<22}{}\n", name, pooled_text(*figure, digits));
    };
    text += "  " + fit.name + "\n";
    row("total log-likelihood", fit.log_likelihood, 1);
    if (&fit != result.pooled.data()) row("the policy gains", fit.policy_gain, 1);
    row("accuracy", fit.accuracy, 3);
    row("overall_kappa", fit.overall_kappa, 3);
  }
  if (!result.recurrences.empty()) text += "\nFolds that found each comparison again\n";
  const Line* last = nullptr;
  for (const Recurrence& one : result.recurrences) {
    if (last == nullptr || last->rules != one.line.rules)
      text += "  " + rule_name(policy, one.line) + "\n";
    last = &one.line;
    text += recurrence_text(one, result.folds.size());
  }
  return text + "\n" + folds_verdict(result) + "\n";
}

}  // namespace pilot::jobs
