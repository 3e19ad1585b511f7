#include "synth/search/readings.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <utility>

namespace pilot {
namespace {

// What a straight line in the last few values leaves of each; missing where any of them is.
Series innovations(const Series& values, const Table& table) {
  constexpr int lags = 4;
  using Past = Eigen::Matrix<double, lags + 1, 1>;
  const auto each_frame = [&](auto use) {
    for (const Episode& episode : table.episodes) {
      for (size_t t = episode.begin + lags; t < episode.end; ++t) {
        Past past = Past::Map(&values[t - lags]);
        past[lags] = 1;
        if (std::isfinite(past.sum() + values[t])) use(t, past);
      }
    }
  };
  Eigen::Matrix<double, lags + 1, lags + 1> products = Past::Constant(1e-9).asDiagonal();
  Past moments = Past::Zero();
  each_frame([&](size_t t, const Past& past) {
    products += past * past.transpose();
    moments += values[t] * past;
  });
  const Past weights = products.ldlt().solve(moments);
  Series rest(values.size(), missing_value);
  each_frame([&](size_t t, const Past& past) { rest[t] = values[t] - weights.dot(past); });
  return rest;
}

// In nats, by the score test: the most that one label tells of the next frame's innovation. Its
// variance is taken over short stretches, in case the innovations still hang together.
double foretold(const Series& innovations, const Table& table, size_t actions) {
  constexpr size_t stretch = 16;
  Series sums(actions);
  Series variances(actions, 1e-9);
  double sum = 0;
  for (size_t t = 1; t < table.frames(); ++t) {
    const int8_t label = table.labels[t - 1];
    if (label == unlabelled) continue;
    sum += std::isnan(innovations[t]) ? 0 : innovations[t];
    if (t % stretch != 0 && table.labels[t] == label) continue;
    sums[static_cast<uint8_t>(label)] += sum;
    variances[static_cast<uint8_t>(label)] += std::pow(std::exchange(sum, 0), 2);
  }
  std::ranges::transform(sums, variances, sums.begin(),
                         [](double s, double variance) { return s * s / variance / 2; });
  return std::ranges::max(sums);
}

}  // namespace

bool labels_foretell_inputs(FeaturePool& pool, size_t actions, const Tuning& tuning) {
  const Table& table = pool.values().table();
  const auto tests = static_cast<double>(2 * actions * pool.given().size());
  return std::ranges::any_of(pool.given(), [&](const Feature* feature) {
    if (feature->reads_dwell()) return false;
    const Summary& scale = feature->scale;
    Series values = *pool.values().whole(*feature);
    for (double& x : values) x = std::clamp((x - scale.centre) / scale.spread, -10.0, 10.0);
    const Series level = innovations(values, table);
    std::ranges::transform(level, values.begin(), [](double x) { return std::fabs(x); });
    const double nats = std::max(foretold(level, table, actions),
                                 foretold(innovations(values, table), table, actions));
    return nats > std::log(tests) + tuning.significance;
  });
}

bool prefers_modes(Learner& learner, const Candidate& rival, double first_score, Scorer& modes,
                   const Effort& effort) {
  const auto kappa = [&](const Candidate& of) {
    return learner.figures(of).overall_kappa.value_or(1);
  };
  const Tuning& tuning = modes.tuning();
  // The scorer of modes would tell a policy that reads `dwell` the labels' own ages.
  Candidate refitted = learner.candidate.reads_dwell() ? rival : learner.candidate;
  modes.fit_all(refitted, effort);
  // By the rule of succession, some new switches will fall beyond the thresholds that few have
  // placed. Each costs a policy of switches the whole run that follows, while modes recover.
  const double switches = modes.switches() + 1;
  const double before =
      kappa(learner.candidate) * switches / (switches + static_cast<double>(learner.size()));
  const double after = std::max(kappa(rival), kappa(refitted));
  // Modes must remove a share of what that kappa lacks. With few runs, luck removes some. With
  // many, much is known of the timing of switches, which modes give up.
  const double share =
      std::max(1 / std::sqrt(modes.runs()), std::min(modes.runs() / tuning.timed_runs, 1.0) / 3);
  // Rules that explain nearly all of that timing, beyond their own length, have found the cause.
  const double explained = 1 - learner.candidate.score() / std::min(first_score, -1.0);
  return after - before > std::max((1 - before) * share, std::pow(explained, 3));
}

}  // namespace pilot
