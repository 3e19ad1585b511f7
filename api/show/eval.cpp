#include "api/jobs/eval.hpp"

#include <fmt/core.h>

#include "api/show/json.hpp"
#include "api/show/text_table.hpp"
#include "runtime/data/csv/text.hpp"

namespace pilot::jobs {
namespace {

std::string groups_text(const Figures& whole, const Breakdown& result) {
  TextRows rows{{"group", "frames", "total_log_likelihood", "a frame"}};
  if (whole.accuracy) rows[0].insert(rows[0].end(), {"accuracy", "overall_kappa", "macro_f1"});
  for (const auto& [name, fit] : result.groups) {
    const Figures& own = fit.figures;
    rows.push_back({csv::shown(name), std::to_string(own.frames),
                    fmt::format("{:.2f}", fit.log_likelihood),
                    fmt::format("{:.4f}", fit.log_likelihood / static_cast<double>(own.frames))});
    for (const auto& value : {own.accuracy, own.overall_kappa, own.macro_f1}) {
      if (whole.accuracy) rows.back().push_back(value ? fmt::format("{:.4f}", *value) : "-");
    }
  }
  return table_text(rows);
}

std::string switches_text(const Model& model, const Breakdown& result) {
  TextRows rows{{"switch", "labelled", "caught", "median delay"}};
  for (const auto& [from, to, count, delays] : result.switches) {
    const double delay = quantile_of(delays, 0.5);
    rows.push_back({model.actions[from].name + " -> " + model.actions[to].name,
                    std::to_string(count), std::to_string(delays.size()),
                    delays.empty() ? "-"
                    : result.step  ? fmt::format("{:.4g} s", delay * *result.step)
                                   : fmt::format("{:g} frames", delay)});
  }
  return table_text(rows);
}

}  // namespace

Json to_json(const Evaluation& evaluation) {
  Json object = to_json(evaluation.whole);
  object.update(to_json(evaluation.policy, evaluation.parts));
  return object;
}

std::string to_text(const Evaluation& evaluation) {
  const Fit& whole = evaluation.whole;
  const Breakdown& parts = evaluation.parts;
  const Figures& figures = whole.figures;
  std::string text = fmt::format("{:<24}{:>10}\n", "frames", figures.frames);
  const auto add = [&](const std::string& name, std::optional<double> value) {
    if (value) text += fmt::format("{:<24}{:>10.4f}\n", name, *value);
  };
  for (const auto& [name, value] : figures.means()) add(name, value);
  if (whole.is_scored())
    text += fmt::format("{:<22}{:>12.2f}\n", "total_log_likelihood", whole.log_likelihood);
  add("overall_kappa", figures.overall_kappa);
  add("macro_f1", figures.macro_f1);
  for (const auto& [name, value] : figures.kappa) add("kappa " + name, value);
  if (figures.one_step_ahead)
    text += "The rules read past outputs, so these figures are one step ahead.\n";
  if (!parts.groups.empty()) text += groups_text(figures, parts);
  if (!parts.switches.empty()) text += switches_text(evaluation.policy, parts);
  return text;
}

}  // namespace pilot::jobs
