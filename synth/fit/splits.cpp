#include "synth/fit/splits.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>
#include <numbers>

#include "synth/fit/tuning.hpp"

namespace pilot {
namespace {

using Eigen::Index;
using Matrix = Eigen::MatrixXd;

// Under the right law, one frame's scores say nothing about the next one's.
Halves by_persistence(const Scores& scores, const Series& weights) {
  const auto count = std::ssize(scores.frames);
  const auto size = std::ssize(scores.slopes);
  Matrix rows(size, count);
  for (Index k = 0; k < size; ++k) {
    for (Index i = 0; i < count; ++i) rows(k, i) = weights[scores.frames[i]] * scores.slopes[k][i];
    rows.row(k) /= rows.row(k).norm() + 1e-300;
  }
  const Eigen::SelfAdjointEigenSolver<Matrix> spread(rows.lazyProduct(rows.transpose()));
  const Eigen::VectorXd unit = spread.eigenvalues().unaryExpr(
      [&](double value) { return value > 1e-14 ? std::sqrt(double(count) / value) : 0; });
  rows = (unit.asDiagonal() * spread.eigenvectors().transpose()).eval().lazyProduct(rows).eval();
  // A few far frames should not decide.
  rows = rows.cwiseMin(4).cwiseMax(-4);

  Matrix together = Matrix::Zero(size, size);
  for (Index i = 1; i < count; ++i) {
    if (scores.frames[i] == scores.frames[i - 1] + 1)
      together.noalias() += rows.col(i) * rows.col(i - 1).transpose();
  }
  const Eigen::SelfAdjointEigenSolver<Matrix> lagged((together + together.transpose()) / 2);
  const Eigen::VectorXd along = rows.transpose().lazyProduct(lagged.eigenvectors().col(size - 1));

  // An autoregression takes up a change of level, and then its scores alternate.
  Halves halves{.misfit = lagged.eigenvalues().cwiseAbs().maxCoeff() / std::sqrt(double(count))};
  const auto reach = Index(fit_tuning.smoothing);
  for (Index i = 0; i < count; ++i) {
    double sum = 0;
    for (Index j = std::max<Index>(i - reach, 0); j <= std::min(i + reach, count - 1); ++j)
      sum += std::abs(Index(scores.frames[j]) - Index(scores.frames[i])) <= reach ? along[j] : 0;
    if (sum > 0) halves.half.push_back(scores.frames[i]);
  }
  return halves;
}

// Geary's test: residuals from two levels are more alike in size than normal ones. Less alike
// means a few frames from elsewhere, unless the law has such tails.
Halves by_sign(const Scores& scores, size_t output, const Series& weights) {
  Halves halves;
  double count = 0;
  double sizes = 0;
  double squares = 1e-300;
  for (size_t i = 0; i < scores.frames.size(); ++i) {
    const double residual = scores.residuals[output][i];
    if (!std::isfinite(residual)) continue;
    const double weight = weights[scores.frames[i]];
    count += weight;
    sizes += weight * std::fabs(residual);
    squares += weight * residual * residual;
    if (residual > 0) halves.half.push_back(scores.frames[i]);
  }
  const double excess = sizes / std::sqrt(squares) - std::sqrt(count * 2 / std::numbers::pi);
  halves.misfit =
      (scores.normal[output] ? std::fabs(excess) : excess) / std::sqrt(1 - 3 / std::numbers::pi);
  return halves;
}

}  // namespace

std::vector<Halves> splits_of(const Laws& laws, size_t action, std::span<const double> values,
                              const Series& weights) {
  const Scores scores = laws.scores(action, values, weights);
  if (scores.frames.size() < 2) return {};
  std::vector<Halves> found;
  if (!scores.slopes.empty()) found.push_back(by_persistence(scores, weights));
  for (size_t o = 0; o < scores.residuals.size(); ++o) found.push_back(by_sign(scores, o, weights));
  std::erase_if(found,
                [](const Halves& one) { return one.half.empty() || std::isnan(one.misfit); });
  for (Halves& one : found) one.action = action;
  return found;
}

}  // namespace pilot
