#include "synth/analysis/curvature.hpp"

#include <Eigen/Eigenvalues>
#include <Eigen/SparseCore>
#include <algorithm>
#include <cmath>

#include "runtime/eval/parallel.hpp"
#include "runtime/metrics/clusters.hpp"
#include "synth/objective/labels.hpp"

namespace pilot {
namespace {

using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// Distances are those of NumberFit::moved(), in units of NumberFit::step_sizes().
class Neighbourhood {
 public:
  Neighbourhood(const NumberFit& fit, const Model& model, const Table& table, const Passes& passes)
      : fit_(fit), passes_(passes), steps_(fit.step_sizes()) {
    const std::vector<Cluster> clusters = clusters_of(table);
    slopes_.resize(clusters.size());
    curvatures_.resize(clusters.size());
    parallel_for(clusters.size(), [&](size_t c) {
      const auto measure = [&](const std::vector<Episode>& stretches) {
        const Table part = table.subset(stretches);
        return nudged_slopes(Likelihood(model, part, final_leak(table)));
      };
      MatrixXd nudged = measure(clusters[c].stretches);
      if (!clusters[c].lead.empty()) nudged -= measure(clusters[c].lead);
      slopes_[c] = nudged.rightCols(1);
      curvatures_[c] = curvature_of(nudged).sparseView();
    });
    MatrixXd whole = MatrixXd::Zero(std::ssize(steps_), std::ssize(steps_));
    for (const auto& curvature : curvatures_) whole += curvature;
    axes_.compute(whole);
  }

  std::vector<double> reaches() const {
    std::vector<double> all(steps_.size(), infinity);
    parallel_for(all.size(), [&](size_t i) {
      const VectorXd along = solved(VectorXd::Unit(std::ssize(all), Index(i)), 1e-9);
      const double variance = along[Index(i)];
      if (!(variance < 1e4)) return;
      std::vector<Influence> influences;
      influences.reserve(slopes_.size());
      for (size_t c = 0; c < slopes_.size(); ++c)
        influences.push_back({along.dot(slopes_[c]), along.dot(curvatures_[c] * along)});
      // Clusters that happen to agree make the data no surer than independent frames would.
      all[i] = steps_[i] * std::max(clustered_reach(influences), 1.96 * std::sqrt(variance));
    });
    return all;
  }

  // Damped, or a number that the data hardly bounds would run away.
  std::vector<double> newton_step(std::vector<double> point, const std::vector<double>& gradient,
                                  double damping) const {
    const VectorXd step = solved(scaled(gradient, point), damping);
    for (size_t i = 0; i < point.size(); ++i)
      point[i] = fit_.moved(i, point[i], step[Index(i)] * steps_[i]);
    return point;
  }

 private:
  static constexpr double nudge = 1e-3;

  VectorXd scaled(const std::vector<double>& gradient, const std::vector<double>& point) const {
    VectorXd slopes(point.size());
    for (size_t i = 0; i < point.size(); ++i)
      slopes[Index(i)] = gradient[i] * fit_.stretch(i, point[i]) * steps_[i];
    return slopes;
  }

  // A column for each pass, and a last one with nothing nudged.
  MatrixXd nudged_slopes(const Likelihood& likelihood) const {
    MatrixXd slopes(steps_.size(), passes_.count + 1);
    parallel_for(passes_.count + 1, [&](size_t pass) {
      std::vector<double> point = fit_.values;
      for (size_t i = 0; i < point.size(); ++i) {
        if (passes_.pass[i] == pass) point[i] = fit_.moved(i, point[i], nudge * steps_[i]);
      }
      slopes.col(Index(pass)) = scaled(likelihood.with_gradient(point).gradient, point);
    });
    return slopes;
  }

  MatrixXd curvature_of(const MatrixXd& nudged) const {
    const auto change = [&](size_t of, size_t by) {
      return (nudged(Index(of), Index(passes_.count)) -
              nudged(Index(of), Index(passes_.pass[by]))) /
             nudge;
    };
    const auto& owner = passes_.owner;
    MatrixXd curvature(steps_.size(), steps_.size());
    for (size_t i = 0; i < steps_.size(); ++i) {
      for (size_t k = 0; k < steps_.size(); ++k) {
        curvature(Index(i), Index(k)) = owner[i] == owner[k] ? (change(i, k) + change(k, i)) / 2
                                        : !owner[k]          ? change(i, k)
                                        : !owner[i]          ? change(k, i)
                                                             : 0;
      }
    }
    return curvature;
  }

  // Where the likelihood is flat, some directions curve the wrong way; they count by their size.
  VectorXd solved(const VectorXd& slopes, double least_curvature) const {
    const VectorXd by_axis = axes_.eigenvectors().transpose() * slopes;
    return axes_.eigenvectors() *
           by_axis.cwiseQuotient(axes_.eigenvalues().cwiseAbs().cwiseMax(least_curvature));
  }

  const NumberFit& fit_;
  const Passes& passes_;
  std::vector<double> steps_;
  std::vector<VectorXd> slopes_;  // by cluster
  std::vector<Eigen::SparseMatrix<double>> curvatures_;
  Eigen::SelfAdjointEigenSolver<MatrixXd> axes_;  // of their sum
};

}  // namespace

Passes::Passes(const Model& model, const Table& table) : owner(model.parameters.size()) {
  const bool labelled = hidden_share(table) < 0.1;
  std::vector<std::vector<NodeId>> parts(labelled ? model.actions.size() : 1);
  for (const Rule& rule : model.rules) parts[labelled ? rule.from : 0].push_back(rule.fires.p);
  for (size_t a = 0; a < model.evidence.size(); ++a)
    parts[labelled ? a : 0].push_back(model.evidence[a]);
  std::vector<size_t> readers(owner.size());
  for (size_t part = 0; part < parts.size(); ++part) {
    for (const size_t i : parameters_in(model.graph, parts[part]))
      owner[i] = readers[i]++ == 0 ? std::optional(part) : std::nullopt;
  }
  // Each shared number has a pass to itself, and those come first.
  const auto shared = static_cast<size_t>(std::ranges::count(owner, std::optional<size_t>()));
  std::vector next(parts.size(), shared);
  size_t next_shared = 0;
  for (const std::optional<size_t> part : owner)
    pass.push_back(part ? next[*part]++ : next_shared++);
  count = std::ranges::max(next);
}

std::vector<double> settle(NumberFit& fit, const Model& model, const Table& table,
                           const Passes& passes) {
  const Neighbourhood near(fit, model, table, passes);
  Likelihood::Result here = fit.with_gradient(fit.values);
  double damping = 0.01;
  for (int round = 0; round < 8; ++round) {
    std::vector<double> point = near.newton_step(fit.values, here.gradient, damping);
    Likelihood::Result there = fit.with_gradient(point);
    const double gain = there.value - here.value;
    if (gain > 0) {
      fit.values = std::move(point);
      here = std::move(there);
    } else {
      damping *= 10;
    }
    if (std::fabs(gain) < 0.01) break;
  }
  return near.reaches();
}

}  // namespace pilot
