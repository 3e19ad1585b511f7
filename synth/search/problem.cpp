#include "synth/search/problem.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/metrics/figures.hpp"
#include "synth/fit/ties.hpp"

namespace pilot {

Problem::Problem(Scorer& scorer, Panel& panel, const Weights& weights, size_t most, Random& random)
    : scorer_(scorer), panel_(panel) {
  std::array<float, 3> totals{1e-9F, 1e-9F, 1e-9F};
  const auto parts = [&](size_t row) {
    const float times = panel.inflation()[row];
    return std::array{times * weights.fired[row], times * weights.passed[row],
                      times * weights.surprise(row)};
  };
  for (size_t row = 0; row < panel.rows(); ++row)
    std::ranges::transform(totals, parts(row), totals.begin(), std::plus());
  std::vector<float> importance(panel.rows());
  for (size_t row = 0; row < panel.rows(); ++row) {
    const auto [fired, passed, surprise] = parts(row);
    importance[row] = fired / totals[0] + passed / totals[1] + surprise / totals[2];
    if (importance[row] * static_cast<float>(most) < 0.01F) importance[row] = 0;
  }
  Draw drawn = draw(importance, most, random);
  rows_ = std::move(drawn.rows);

  // A sample holds less evidence than its weights add up to, and must not buy rules with it.
  double information = 1e-9;
  double sampling_variance = 0;
  for (size_t i = 0; i < rows_.size(); ++i) {
    const double times = drawn.inflation[i] *= panel.inflation()[rows_[i]];
    const double surprise = weights.surprise(rows_[i]);
    information += times * surprise / 2;
    sampling_variance += times * (times - 1) * surprise * surprise;
  }
  const auto evidence = static_cast<float>(information / (information + sampling_variance));
  const Floats blank(padded(rows_.size()));
  weights_ = {blank, blank, blank};
  for (size_t i = 0; i < rows_.size(); ++i) {
    const float times = (most < panel.rows() ? evidence : 1) * drawn.inflation[i];
    weights_.fired[i] = times * weights.fired[rows_[i]];
    weights_.passed[i] = times * weights.passed[rows_[i]];
    weights_.p[i] = weights.p[rows_[i]];
  }
  scorer.work += 15 * panel.rows();
}

std::vector<const float*> Problem::columns(const Clause& condition) {
  std::vector<const float*> all(condition.size());
  for (size_t i = 0; i < all.size(); ++i) {
    const Feature* feature = condition[i].feature;
    if (feature == nullptr) continue;
    const auto [place, fresh] = columns_.try_emplace(feature);
    if (fresh) {
      place->second = standardized(*feature, *panel_.values(*feature), rows_);
      scorer_.work += 2 * panel_.rows() + 3000;
    }
    all[i] = place->second.data();
  }
  return all;
}

std::pair<Floats, Floats> Problem::probabilities(const Clause& condition) {
  const size_t count = weights_.p.size();
  std::pair<Floats, Floats> both{Floats(count), Floats(count)};
  Shape(scorer_.kernels(), condition)
      .probabilities(condition, columns(condition), count, both.first.data(), both.second.data());
  return both;
}

double Problem::fit(Clause& condition, const TieTest& is_free) {
  const Shape shape(scorer_.kernels(), condition);
  const std::vector<const float*> inputs = columns(condition);
  const size_t count = weights_.p.size();
  const Tuning& tuning = scorer_.tuning();
  return -fit_ties(std::array{&condition}, is_free,
                   [&](Slopes& slopes) {
                     scorer_.work += count * (condition.size() + 2) / 6 + 700;
                     return shape.log_likelihood(condition, inputs, count, weights_.fired.data(),
                                                 weights_.passed.data(), impossible_switch,
                                                 slopes[0]);
                   },
                   tuning.sharpness, {tuning.evaluations + 2 * condition.size(), tuning.tolerance});
}

Weights Problem::narrowed(const Clause& part, const Clause& if_true, const Clause& if_false) {
  const auto [high, not_high] = probabilities(if_true);
  const auto [low, not_low] = probabilities(if_false);
  Weights left{weights_.fired, weights_.passed, probabilities(part).first};
  for (size_t i = 0; i < high.size(); ++i) {
    // Under a `not`, the part makes the condition pass.
    const bool opposed = high[i] < low[i];
    const float reach = std::fabs(high[i] - low[i]);
    left.fired[i] *= reach / (std::max(high[i], low[i]) + 1e-9F);
    left.passed[i] *= reach / (std::max(not_high[i], not_low[i]) + 1e-9F);
    if (opposed) std::swap(left.fired[i], left.passed[i]);
  }
  scorer_.work += 6 * high.size() + 3000;
  return left;
}

}  // namespace pilot
