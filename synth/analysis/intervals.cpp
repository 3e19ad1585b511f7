#include "synth/analysis/intervals.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/eval/parallel.hpp"
#include "synth/fit/fit.hpp"
#include "synth/fit/start.hpp"

namespace pilot {
namespace {

constexpr double allowed_loss = 1.92;  // nats: half of the chi-square for 95 %

// How far one can go while `fits` holds, which it does at 0, to within a few per cent.
double reach_while(double step, const std::function<bool(double)>& fits) {
  double near = 0;
  double far = step;
  for (int doublings = 0; fits(far); far *= 2) {
    if (++doublings == 12) return std::copysign(infinity, step);
    near = far;
  }
  for (int halvings = 0; halvings < 5; ++halvings) {
    const double middle = (near + far) / 2;
    (fits(middle) ? near : far) = middle;
  }
  return (near + far) / 2;
}

// Where a threshold splits the data cleanly the likelihood is flat between two walls, and its
// curvature says nothing. The walls are then looked for.
void bound_clean_split(const NumberFit& fit, size_t threshold, size_t width, double least,
                       std::vector<Interval>& result) {
  const double usual = fit.values[width];
  const auto fits = [&](double shift, double factor) {
    std::vector<double> point = fit.values;
    point[threshold] += shift;
    point[width] *= factor;
    return fit.likelihood.value(point) > least;
  };
  if (!fits(0, 1.0 / 16)) return;
  const auto fits_shifted = [&](double shift) {
    return std::ranges::any_of(std::array{1.0 / 16, 0.25, 1.0, 2.0},
                               [&](double factor) { return fits(shift, factor); });
  };
  result[threshold].low = fit.values[threshold] + reach_while(-usual, fits_shifted);
  result[threshold].high = fit.values[threshold] + reach_while(usual, fits_shifted);
  const double middle =
      (result[threshold].low + result[threshold].high) / 2 - fit.values[threshold];
  result[width].low = 0;
  result[width].high =
      usual * (1 + reach_while(1, [&](double more) {
                 return fits(0, 1 + more) || (std::isfinite(middle) && fits(middle, 1 + more));
               }));
}

// Sets of parameters, such that the slope by one does not depend on those of another set. Labels on
// every frame part each action's rules and distributions from those of the others.
std::vector<std::vector<size_t>> independent_sets(const Model& model, const Table& table) {
  const bool labelled = !table.labels.empty() && std::ranges::count(table.labels, unlabelled) == 0;
  std::vector<std::vector<NodeId>> parts(labelled ? model.actions.size() : 1);
  for (const Rule& rule : model.rules) parts[labelled ? rule.from : 0].push_back(rule.fires.p);
  for (size_t a = 0; a < model.evidence.size(); ++a)
    parts[labelled ? a : 0].push_back(model.evidence[a]);

  std::vector<size_t> set_of(model.parameters.size());
  std::iota(set_of.begin(), set_of.end(), 0);
  for (const std::vector<NodeId>& roots : parts) {
    std::optional<size_t> joined;
    for (const NodeId id : model.graph.needed(roots)) {
      if (model.graph[id].op != Op::Param) continue;
      const size_t own = set_of[model.graph[id].index()];
      if (!joined) joined = own;
      std::ranges::replace(set_of, own, *joined);
    }
  }
  std::vector<std::vector<size_t>> sets(set_of.size());
  for (size_t i = 0; i < set_of.size(); ++i) sets[set_of[i]].push_back(i);
  return sets;
}

}  // namespace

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
  Eigen::MatrixXd curvature = Eigen::MatrixXd::Zero(here.size(), here.size());
  // One pass over the data nudges a parameter of each set.
  auto sets = independent_sets(reopened, working);
  std::ranges::sort(sets, std::greater(), &std::vector<size_t>::size);
  parallel_for(sets[0].size(), [&](size_t k) {
    const std::span nudged(sets.begin(), std::ranges::partition_point(sets, [&](const auto& set) {
                             return k < set.size();
                           }));
    std::vector<double> point = fit.values;
    for (const auto& set : nudged)
      point[set[k]] = fit.moved(set[k], point[set[k]], nudge * steps[set[k]]);
    const Eigen::VectorXd change = (here - scaled_gradient(point)) / nudge;
    for (const auto& set : nudged) {
      for (const size_t i : set)
        curvature(Eigen::Index(i), Eigen::Index(set[k])) = change[Eigen::Index(i)];
    }
  });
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
  const double least = fit.likelihood.value(fit.values) - allowed_loss;
  parallel_for(values.size(), [&](size_t i) {
    if (const auto width = fit.width_of(i)) bound_clean_split(fit, i, *width, least, result);
  });
  return result;
}

}  // namespace pilot
