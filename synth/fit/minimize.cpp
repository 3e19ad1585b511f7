#include "synth/fit/minimize.hpp"

#include <LBFGS.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace pilot {

Minimum minimize(std::span<const Coordinate> coordinates, const Objective& objective,
                 const Effort& effort) {
  const size_t dimensions = coordinates.size();
  Minimum best{std::vector<double>(dimensions), std::numeric_limits<double>::infinity()};
  if (dimensions == 0) return {{}, objective({}, {}), 1};

  // The solver's tolerance is relative, so values are shifted to lie near a known size.
  constexpr double size = 1e9;
  double shift = 0;
  size_t& evaluations = best.evaluations;
  std::vector<double> place(dimensions);
  bool in_objective = false;
  auto evaluate = [&](const Eigen::VectorXd& point, Eigen::VectorXd& gradient) {
    if (evaluations >= std::max<size_t>(effort.evaluations, 1) ||
        (evaluations > 0 && effort.interrupted && effort.interrupted())) {
      gradient.setZero();  // which ends the search
      return 0.0;
    }
    const std::span<const double> steps(point.data(), dimensions);
    const std::span<double> slopes(gradient.data(), dimensions);
    for (size_t i = 0; i < dimensions; ++i) {
      const auto [start, step, low, high] = coordinates[i];
      place[i] = std::clamp(start + steps[i] * step, low, high);
    }
    in_objective = true;
    const double value = objective(place, slopes);
    in_objective = false;
    for (size_t i = 0; i < dimensions; ++i) {
      const bool blocked = place[i] == (slopes[i] > 0 ? coordinates[i].low : coordinates[i].high);
      slopes[i] *= blocked ? 0 : coordinates[i].step;
    }
    if (evaluations++ == 0 && std::isfinite(value)) shift = size - value;
    if (value < best.value || evaluations == 1)
      std::tie(best.point, best.value) = std::tie(place, value);
    if (std::isfinite(value) && std::isfinite(gradient.squaredNorm())) return value + shift;
    gradient.setZero();
    return 2 * size;
  };

  LBFGSpp::LBFGSParam<double> settings;
  settings.linesearch = LBFGSpp::LBFGS_LINESEARCH_BACKTRACKING_WOLFE;
  settings.m = dimensions > 8 ? 12 : 6;
  settings.past = 2;
  settings.delta = effort.tolerance / size;
  settings.epsilon = effort.tolerance / 4;
  settings.epsilon_rel = 0;
  settings.max_linesearch = 12;
  settings.max_iterations = static_cast<int>(effort.evaluations) + 1;
  Eigen::VectorXd point = Eigen::VectorXd::Zero(static_cast<Eigen::Index>(dimensions));
  double value = 0;
  try {
    LBFGSpp::LBFGSSolver<double, LBFGSpp::LineSearchBacktracking>(settings).minimize(evaluate,
                                                                                     point, value);
  } catch (const std::invalid_argument&) {
    throw;  // the solver refuses its settings, so nothing was fitted
  } catch (const std::logic_error&) {
    // By this and the next, a line search gives up at the limit of precision. The best point
    // stands.
    if (in_objective) throw;
  } catch (const std::runtime_error&) {
    if (in_objective) throw;
  }
  return best;
}

}  // namespace pilot
