#include "cli/simulate_figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cli/durations.hpp"
#include "runtime/data/load.hpp"
#include "runtime/metrics/horizon.hpp"
#include "runtime/simulate/scene.hpp"
#include "synth/analysis/baselines.hpp"

namespace pilot::cli {
namespace {

Table training_table(const Model& policy, const Table& table, std::span<const Stretch> stretches,
                     const std::vector<std::string>& train) {
  if (!train.empty()) return load(policy, train, {.labels = false, .groups = false, .warn = warn});
  std::vector<Episode> scored;
  for (const Stretch& stretch : stretches) {
    const Episode& episode = table.episode_of(stretch.begin);
    scored.push_back({episode.name, episode.file, stretch.begin, stretch.end});
  }
  return table.subset(scored);
}

// The error between two texts' codes means nothing.
bool has_error(const Model& policy, size_t drawn) {
  const auto column = policy.outputs[drawn_outputs(policy)[drawn]].column;
  return !column || policy.columns[*column].texts.empty();
}

Json as_json(const Model& policy, const HorizonFigures& figures, const FigureOptions& options) {
  Json object{{"frames", figures.frames},
              {"rollouts", options.rollouts},
              {"baselines_fitted_on", options.train.empty() ? "scored" : "train"},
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
                    const FigureOptions& options) {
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
  if (options.train.empty())
    text += "The baselines were fitted on the scored frames, which favours them; see --train.\n";
  return text;
}

HorizonFigures scored_by_horizon(const Model& policy, const Table& table,
                                 std::span<const Stretch> stretches, const FigureOptions& options) {
  Table training = training_table(policy, table, stretches, options.train);
  const Model rates = constant_rates(policy, training);
  const Baselines baselines{rates, output_means(policy, training)};
  training = {};
  HorizonFigures figures =
      horizon_figures(policy, baselines, table, stretches, options.rollouts, options.seed);
  for (const std::string& warning : figures.warnings) warn(warning);
  return figures;
}

}  // namespace

void print_figures(const Model& policy, Table table, std::span<const Stretch> stretches,
                   const FigureOptions& options) {
  // Only the durations read labels.
  std::vector<int8_t> labels = std::exchange(table.labels, {});
  std::optional<HorizonFigures> horizons;
  if (!drawn_outputs(policy).empty())
    horizons = scored_by_horizon(policy, table, stretches, options);
  table.labels = std::move(labels);
  const Durations lengths = durations(policy, table, stretches, options.rollouts, options.seed);
  if (options.json) {
    Json object =
        horizons ? as_json(policy, *horizons, options) : Json{{"rollouts", options.rollouts}};
    object["durations"] = durations_json(policy, lengths);
    deliver_json(object);
  } else {
    deliver("", (horizons ? as_text(policy, *horizons, options) + "\n" : "") +
                    durations_text(policy, lengths));
  }
}

}  // namespace pilot::cli
