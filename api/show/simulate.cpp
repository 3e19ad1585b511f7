#include "api/jobs/simulate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "api/report/horizons.hpp"
#include "api/show/durations.hpp"
#include "api/show/residuals.hpp"
#include "api/show/text_table.hpp"

namespace pilot::jobs {
namespace {

// One predictor's figures by their keys, each as `part` gives it.
Json scores_json(const Model& policy, const HorizonScores& scores,
                 Json (*part)(const HorizonScore&)) {
  Json object = Json::object();
  const std::vector<size_t> drawn = drawn_outputs(policy);
  for (size_t i = 0; i < drawn.size(); ++i) {
    if (has_error(policy, i)) object["mse"][policy.outputs[drawn[i]].name] = part(scores.mse[i]);
  }
  if (scores.trajectory_mse) object["trajectory_mse"] = part(*scores.trajectory_mse);
  if (scores.object_accuracy) object["object_accuracy"] = part(*scores.object_accuracy);
  if (scores.nss) object["nss"] = part(*scores.nss);
  if (scores.kl) object["kl"] = part(*scores.kl);
  return object;
}

Json as_json(const Model& policy, const HorizonFigures& figures, const SimulatedFigures& all) {
  Json object{{"frames", figures.frames},
              {"rollouts", all.rollouts},
              {"baselines_fitted_on", all.trained_apart ? "train" : "scored"},
              {"log_likelihood",
               {{"policy", figures.log_likelihood},
                {"constant_rates", figures.constant_rates_log_likelihood}}}};
  for (const Horizon& horizon : figures.horizons) {
    Json entry{{"frames", horizon.frames ? Json(*horizon.frames) : Json("all")}};
    if (horizon.seconds) entry["seconds"] = *horizon.seconds;
    entry["starts"] = horizon.starts;
    for (const HorizonScores& scores : horizon.scores) {
      std::string key = scores.predictor;
      std::ranges::replace(key, ' ', '_');
      Json& own = entry[key] =
          scores_json(policy, scores, [](const HorizonScore& one) { return Json(one.value); });
      if (horizon.clusters < 2) continue;
      own["intervals"] = scores_json(policy, scores, [](const HorizonScore& one) {
        return Json{{"low", one.low}, {"high", one.high}};
      });
      if (&scores == horizon.scores.data()) continue;
      own["less_policy"] = scores_json(
          policy, scores, [](const HorizonScore& one) { return pooled_json(one.over_policy); });
    }
    object["horizons"].push_back(entry);
  }
  return object;
}

std::string as_text(const Model& policy, const HorizonFigures& figures,
                    const SimulatedFigures& all) {
  TextRows rows{{"horizon", "predictor"}};
  for (const HorizonCell& cell : horizon_cells(policy, figures.horizons[0].scores[0]))
    rows[0].push_back(cell.title + "  ");
  for (const Horizon& horizon : figures.horizons) {
    for (const HorizonScores& scores : horizon.scores) {
      rows.push_back(
          {&scores == horizon.scores.data() ? horizon_name(horizon) : "", scores.predictor});
      for (const auto& [title, value, interval, differs] : horizon_cells(policy, scores)) {
        rows.back().push_back(value + (interval.empty() ? "" : " (" + interval + ")") +
                              (differs ? " *" : "  "));
      }
    }
  }
  std::string text = table_text(rows, 2).substr(1) +
                     "In brackets: 95 % intervals. A * marks a baseline whose difference from the "
                     "policy has one that leaves out 0.\n";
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
  if (all.horizons) object["residuals"] = residuals_json(simulated.policy, all.residuals);
  return object;
}

std::string to_text(const Simulated& simulated) {
  const SimulatedFigures& all = *simulated.figures;
  return (all.horizons ? as_text(simulated.policy, *all.horizons, all) + "\n" : "") +
         durations_text(simulated.policy, all.durations) +
         residuals_text(simulated.policy, all.residuals);
}

}  // namespace pilot::jobs
