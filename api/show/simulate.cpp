#include "api/jobs/simulate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "api/show/durations.hpp"
#include "runtime/simulate/scene.hpp"

namespace pilot::jobs {
namespace {

// The error between two texts' codes means nothing.
bool has_error(const Model& policy, size_t drawn) {
  const auto column = policy.outputs[drawn_outputs(policy)[drawn]].column;
  return !column || policy.columns[*column].texts.empty();
}

Json as_json(const Model& policy, const HorizonFigures& figures, const SimulatedFigures& all) {
  Json object{{"frames", figures.frames},
              {"rollouts", all.rollouts},
              {"baselines_fitted_on", all.trained_apart ? "train" : "scored"},
              {"log_likelihood",
               {{"policy", figures.log_likelihood},
                {"constant_rates", figures.constant_rates_log_likelihood}}}};
  const std::vector<size_t> drawn = drawn_outputs(policy);
  for (const Horizon& horizon : figures.horizons) {
    Json entry{{"frames", horizon.frames ? Json(*horizon.frames) : Json("all")}};
    if (horizon.seconds) entry["seconds"] = *horizon.seconds;
    entry["starts"] = horizon.starts;
    for (const HorizonScores& scores : horizon.scores) {
      std::string key = scores.predictor;
      std::ranges::replace(key, ' ', '_');
      Json& part = entry[key];
      for (size_t i = 0; i < drawn.size(); ++i) {
        if (has_error(policy, i)) part["mse"][policy.outputs[drawn[i]].name] = scores.mse[i];
      }
      if (scores.trajectory_mse) part["trajectory_mse"] = *scores.trajectory_mse;
      if (scores.object_accuracy) part["object_accuracy"] = *scores.object_accuracy;
      if (scores.nss) part["nss"] = *scores.nss;
      if (scores.kl) part["kl"] = *scores.kl;
    }
    object["horizons"].push_back(entry);
  }
  return object;
}

// A column's title and one predictor's cell in it.
using Cells = std::vector<std::pair<std::string, std::string>>;

// The point's two outputs show as one error.
Cells cells_of(const Model& policy, const HorizonScores& scores) {
  Cells cells;
  const auto add_error = [&](const std::string& name, size_t output, double value) {
    const std::string unit = policy.outputs[drawn_outputs(policy)[output]].unit.power(2).text();
    cells.emplace_back(unit.empty() ? name + " MSE" : fmt::format("{} MSE [{}]", name, unit),
                       value >= 1e3 && value < 1e10 ? fmt::format("{:.0f}", value)
                                                    : fmt::format("{:#.4g}", value));
  };
  const auto point = point_outputs(policy);
  if (point) add_error("trajectory", point->x, scores.trajectory_mse.value_or(missing_value));
  for (size_t i = 0; i < scores.mse.size(); ++i) {
    if (has_error(policy, i) && (!point || (i != point->x && i != point->y)))
      add_error(policy.outputs[drawn_outputs(policy)[i]].name, i, scores.mse[i]);
  }
  const auto add = [&](const char* title, std::optional<double> value) {
    if (point) cells.emplace_back(title, value ? fmt::format("{:.3f}", *value) : "-");
  };
  add("object accuracy", scores.object_accuracy);
  add("   NSS", scores.nss);
  add("    KL", scores.kl);
  return cells;
}

std::string name_of(const Horizon& horizon) {
  if (!horizon.frames) return "to the end";
  if (horizon.frames == 1) return "1 frame";
  return horizon.seconds ? fmt::format("{} frames, {:.2f} s", *horizon.frames, *horizon.seconds)
                         : fmt::format("{} frames", *horizon.frames);
}

std::string as_text(const Model& policy, const HorizonFigures& figures,
                    const SimulatedFigures& all) {
  std::string text = fmt::format("{:<20}{:<14}", "horizon", "predictor");
  for (const auto& [title, cell] : cells_of(policy, figures.horizons[0].scores[0]))
    text += fmt::format("  {:>6}", title);
  text += '\n';
  for (const Horizon& horizon : figures.horizons) {
    for (const HorizonScores& scores : horizon.scores) {
      const bool first = &scores == horizon.scores.data();
      text += fmt::format("{:<20}{:<14}", first ? name_of(horizon) : "", scores.predictor);
      for (const auto& [title, cell] : cells_of(policy, scores))
        text += fmt::format("  {:>{}}", cell, title.size());
      text += '\n';
    }
  }
  text += fmt::format(
      "\nlog_likelihood over {} frames, one step ahead: {:.4f}; with constant rates {:.4f}\n",
      figures.frames, figures.log_likelihood, figures.constant_rates_log_likelihood);
  if (!all.trained_apart)
    text += "The baselines were fitted on the scored frames, which favours them; see --train.\n";
  return text;
}

}  // namespace

Json to_json(const Simulated& simulated) {
  const SimulatedFigures& all = *simulated.figures;
  Json object = all.horizons ? as_json(simulated.policy, *all.horizons, all)
                             : Json{{"rollouts", all.rollouts}};
  object["durations"] = durations_json(simulated.policy, all.durations);
  return object;
}

std::string to_text(const Simulated& simulated) {
  const SimulatedFigures& all = *simulated.figures;
  return (all.horizons ? as_text(simulated.policy, *all.horizons, all) + "\n" : "") +
         durations_text(simulated.policy, all.durations);
}

}  // namespace pilot::jobs
