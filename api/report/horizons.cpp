#include "api/report/horizons.hpp"

#include <fmt/core.h>

#include <cmath>

#include "runtime/simulate/scene.hpp"

namespace pilot {
namespace {

std::string error_text(double value) {
  return std::fabs(value) >= 1e3 && std::fabs(value) < 1e10 ? fmt::format("{:.0f}", value)
                                                            : fmt::format("{:#.4g}", value);
}

std::string score_text(double value) { return fmt::format("{:.3f}", value); }

}  // namespace

bool has_error(const Model& policy, size_t drawn) {
  const auto column = policy.outputs[drawn_outputs(policy)[drawn]].column;
  return !column || policy.columns[*column].texts.empty();
}

std::vector<HorizonCell> horizon_cells(const Model& policy, const HorizonScores& scores) {
  std::vector<HorizonCell> cells;
  const auto add = [&](std::string title, const std::optional<HorizonScore>& score, auto text) {
    HorizonCell& cell = cells.emplace_back(HorizonCell{std::move(title), "-"});
    if (!score) return;
    cell.value = text(score->value);
    if (std::isfinite(score->over_policy.high))
      cell.interval = text(score->low) + " to " + text(score->high);
    cell.differs = score->over_policy.low > 0 || score->over_policy.high < 0;
  };
  const auto add_error = [&](const std::string& name, size_t output, const auto& score) {
    const std::string unit = policy.outputs[drawn_outputs(policy)[output]].unit.power(2).text();
    add(unit.empty() ? name + " MSE" : fmt::format("{} MSE [{}]", name, unit), score, error_text);
  };
  const auto point = point_outputs(policy);
  if (point) add_error("trajectory", point->x, scores.trajectory_mse);
  for (size_t i = 0; i < scores.mse.size(); ++i) {
    if (has_error(policy, i) && (!point || (i != point->x && i != point->y)))
      add_error(policy.outputs[drawn_outputs(policy)[i]].name, i, scores.mse[i]);
  }
  if (!point) return cells;
  add("object accuracy", scores.object_accuracy, score_text);
  add("NSS", scores.nss, score_text);
  add("KL", scores.kl, score_text);
  return cells;
}

std::string horizon_name(const Horizon& horizon) {
  if (!horizon.frames) return "to the end";
  if (horizon.frames == 1) return "1 frame";
  return horizon.seconds ? fmt::format("{} frames, {:.2f} s", *horizon.frames, *horizon.seconds)
                         : fmt::format("{} frames", *horizon.frames);
}

}  // namespace pilot
