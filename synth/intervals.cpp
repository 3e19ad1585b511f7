#include "synth/intervals.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>

#include "synth/numbers/fit.hpp"
#include "synth/numbers/start.hpp"

namespace pilot {

std::vector<Interval> intervals(const Model& reopened, const Table& table) {
  std::vector<double> values;
  for (const Parameter& parameter : reopened.parameters)
    values.push_back(parameter.start.value_or(1));
  if (values.empty()) return {};
  // Curvature grows in step with the data, so a share of it gives the same answer sooner.
  const std::optional<Table> part = working_part(table, 30'000);
  const Table& working = part ? *part : table;
  NumberFit fit(reopened, working, values, final_leak(working));
  for (size_t i = 0; i < values.size(); ++i) fit.values[i] = fit.moved(i, values[i], 0);

  const std::vector<double> steps = fit.step_sizes();
  const auto scaled_gradient = [&](const std::vector<double>& point) {
    Eigen::VectorXd slopes =
        Eigen::Map<Eigen::VectorXd>(fit.with_gradient(point).gradient.data(), std::ssize(point));
    for (size_t i = 0; i < point.size(); ++i)
      slopes[Eigen::Index(i)] *= fit.stretch(i, point[i]) * steps[i];
    return slopes;
  };
  constexpr double nudge = 1e-3;
  const Eigen::VectorXd here = scaled_gradient(fit.values);
  Eigen::MatrixXd curvature(here.size(), here.size());
  for (size_t i = 0; i < values.size(); ++i) {
    std::vector<double> point = fit.values;
    point[i] = fit.moved(i, point[i], nudge * steps[i]);
    curvature.col(Eigen::Index(i)) = (here - scaled_gradient(point)) / nudge;
  }
  curvature *= static_cast<double>(table.frames()) / static_cast<double>(working.frames());
  // Away from the optimum some directions curve the wrong way; they count by their size.
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> axes((curvature + curvature.transpose()) /
                                                            2);
  const Eigen::VectorXd variances =
      axes.eigenvectors().cwiseAbs2() * axes.eigenvalues().cwiseAbs().cwiseMax(1e-9).cwiseInverse();

  std::vector<Interval> result;
  for (size_t i = 0; i < values.size(); ++i) {
    const double variance = variances[Eigen::Index(i)];
    const Parameter::Role role = reopened.parameters[i].role;
    if (variance < 1e4) {
      const double reach = 1.96 * std::sqrt(variance) * steps[i];
      result.push_back(
          {values[i], fit.moved(i, fit.values[i], -reach), fit.moved(i, fit.values[i], reach)});
    } else {
      result.push_back({values[i], role >= Parameter::Role::Softness ? 0 : -infinity,
                        role == Parameter::Role::Probability ? 1 : infinity});
    }
  }
  return result;
}

}  // namespace pilot
