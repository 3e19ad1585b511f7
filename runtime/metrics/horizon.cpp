#include "runtime/metrics/horizon.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>

#include "runtime/eval/parallel.hpp"
#include "runtime/metrics/visits.hpp"
#include "runtime/simulate/heat.hpp"

namespace pilot {
namespace {

constexpr size_t most_starts = 1000;
constexpr size_t most_simulated_frames = 2'000'000'000;
constexpr std::array predictor_names{"policy", "constant rates", "stays put", "mean point"};

struct Mean {
  double sum = 0;
  double count = 0;

  void add(double value) { *this += {value, 1}; }
  void operator+=(const Mean& other) {
    sum += other.sum;
    count += other.count;
  }
  double value() const { return sum / count; }
};

// The mean of all clusters together, which cannot lie outside `least` to `most`.
Pooled pooled_mean(std::span<const Mean> clusters, double least = -infinity,
                   double most = infinity) {
  Mean all;
  for (const Mean& cluster : clusters) all += cluster;
  std::vector<Influence> influences;
  for (const auto [sum, count] : clusters) {
    if (count > 0) influences.push_back({sum / all.count, count});
  }
  if (influences.size() < 2) return {all.value(), least, most};
  const Pooled mean = around(all.value(), influences);
  return {mean.value, std::max(mean.low, least), std::min(mean.high, most)};
}

// One predictor's figures at one horizon.
struct Tally {
  std::vector<Mean> errors;
  Mean distance;
  Mean hits;
  Mean nss;
  Mean kl;

  void operator+=(const Tally& other) {
    errors.resize(std::max(errors.size(), other.errors.size()));
    for (size_t i = 0; i < other.errors.size(); ++i) errors[i] += other.errors[i];
    distance += other.distance;
    hits += other.hits;
    nss += other.nss;
    kl += other.kl;
  }
};

using Tallies = std::array<Tally, predictor_names.size()>;

HorizonScores pooled_scores(std::span<const Tallies> clusters, size_t predictor, size_t outputs) {
  const auto score = [&](auto figure, double least, double most) {
    std::vector<Mean> own;
    std::vector<Mean> differences;
    for (const Tallies& cluster : clusters) {
      const Mean& mean = own.emplace_back(std::invoke(figure, cluster[predictor]));
      differences.push_back({mean.sum - std::invoke(figure, cluster[0]).sum, mean.count});
    }
    return HorizonScore{pooled_mean(own, least, most), pooled_mean(differences)};
  };
  const auto if_any = [&](Mean Tally::* figure, double least, double most) {
    const bool any = std::ranges::any_of(
        clusters, [&](const Tallies& cluster) { return (cluster[predictor].*figure).count > 0; });
    return any ? std::optional(score(figure, least, most)) : std::nullopt;
  };
  HorizonScores scores{predictor_names[predictor],
                       {},
                       if_any(&Tally::distance, 0, infinity),
                       if_any(&Tally::hits, 0, 1),
                       if_any(&Tally::nss, -infinity, infinity),
                       if_any(&Tally::kl, 0, infinity)};
  for (size_t i = 0; i < outputs; ++i)
    scores.mse.push_back(score([&](const Tally& tally) { return tally.errors[i]; }, 0, infinity));
  return scores;
}

struct Recording {
  std::vector<Series> outputs;
  std::optional<Scene> scene;

  Point point(size_t frame) const {
    return {outputs[scene->point.x][frame], outputs[scene->point.y][frame]};
  }
  bool has_point(size_t frame) const { return !std::isunordered(point(frame).x, point(frame).y); }
};

// What one predictor says about one stretch, gathered draw by draw.
class Forecast {
 public:
  Forecast(const Recording& recording, Stretch stretch)
      : recording_(recording),
        stretch_(stretch),
        outputs_(recording.outputs.size()),
        means_(stretch.frames() * outputs_) {
    if (!recording.scene) return;
    heat_.emplace(recording.scene->canvas);
    votes_.resize(stretch.frames() * recording.scene->names.size());
  }

  void add(size_t frame, std::span<const double* const> outputs, size_t lanes) {
    for (size_t i = 0; i < outputs_; ++i) {
      const auto [low, high] = bounds(i);
      Mean& mean = means_[(frame - stretch_.begin) * outputs_ + i];
      for (const double value : std::span(outputs[i], lanes)) {
        if (!std::isnan(value)) mean.add(std::clamp(value, low, high));
      }
    }
    if (!heat_ || !recording_.has_point(frame)) return;
    const Scene& scene = *recording_.scene;
    const std::vector<SceneObject> objects = scene.objects(frame);
    for (size_t lane = 0; lane < lanes; ++lane) {
      const Point point{outputs[scene.point.x][lane], outputs[scene.point.y][lane]};
      heat_->add(point);
      if (objects.empty() || std::isunordered(point.x, point.y)) continue;
      ++votes_[(frame - stretch_.begin) * scene.names.size() + nearest_object(objects, point)];
    }
  }

  // `seen` is the recorded points' map, before and after blurring, if there are any.
  Tally score(const std::optional<std::pair<Heat, Heat>>& seen) const {
    Tally tally{.errors = std::vector<Mean>(outputs_)};
    for (size_t frame = stretch_.begin; frame < stretch_.end; ++frame) {
      for (size_t i = 0; i < outputs_; ++i) {
        if (!std::isnan(recording_.outputs[i][frame])) tally.errors[i].add(error(frame, i));
      }
      if (heat_ && recording_.has_point(frame)) score_point(frame, tally);
    }
    if (seen) {
      const Heat map = heat_->blurred();
      tally.nss.add(nss(map, seen->first));
      tally.kl.add(kl(map, seen->second));
    }
    return tally;
  }

 private:
  // A point counts at the screen's edge at most, or one wild draw would decide the mean.
  std::pair<double, double> bounds(size_t output) const {
    const auto& scene = recording_.scene;
    if (scene && scene->screen) {
      if (output == scene->point.x) return {0, scene->screen->width};
      if (output == scene->point.y) return {0, scene->screen->height};
    }
    return {-infinity, infinity};
  }

  double error(size_t frame, size_t output) const {
    const double miss = means_[(frame - stretch_.begin) * outputs_ + output].value() -
                        recording_.outputs[output][frame];
    return miss * miss;
  }

  void score_point(size_t frame, Tally& tally) const {
    const Scene& scene = *recording_.scene;
    tally.distance.add(error(frame, scene.point.x) + error(frame, scene.point.y));
    const std::vector<SceneObject> objects = scene.objects(frame);
    if (objects.empty()) return;
    const std::span votes(&votes_[(frame - stretch_.begin) * scene.names.size()], objects.size());
    const auto chosen = std::ranges::max_element(votes);
    const size_t truth = nearest_object(objects, recording_.point(frame));
    tally.hits.add(*chosen > 0 && chosen == votes.begin() + truth ? 1 : 0);
  }

  const Recording& recording_;
  Stretch stretch_;
  size_t outputs_;
  std::vector<Mean> means_;      // by frame, then output
  std::vector<uint32_t> votes_;  // by frame, then place among the frame's objects
  std::optional<Heat> heat_;
};

class Contest {
 public:
  Contest(const Model& policy, const Baselines& baselines, const Table& table, size_t rollouts,
          uint64_t seed)
      : table_(table),
        means_(baselines.means),
        rollouts_(rollouts),
        recording_{recorded_outputs(policy, table)},
        simulators_{Simulator(policy, table, seed),
                    Simulator(baselines.constant_rates, table, seed)} {
    if (point_outputs(policy)) recording_.scene.emplace(policy, table, recording_.outputs);
    const std::vector<Cluster> clusters = clusters_of(table);
    for (size_t c = 0; c < clusters.size(); ++c) {
      for (const Episode& stretch : clusters[c].stretches) cluster_until_[stretch.end] = c;
    }
  }

  const Simulator& simulator(size_t i) const { return simulators_[i]; }

  Horizon score(std::span<const Stretch> stretches) const {
    std::vector<Tallies> parts(stretches.size());
    parallel_for(parts.size(), [&](size_t i) { parts[i] = score(stretches[i]); });
    std::map<size_t, Tallies> by_cluster;
    for (size_t i = 0; i < parts.size(); ++i) {
      Tallies& sums = by_cluster[cluster_until_.upper_bound(stretches[i].begin)->second];
      for (size_t predictor = 0; predictor < sums.size(); ++predictor)
        sums[predictor] += parts[i][predictor];
    }
    std::vector<Tallies> clusters;
    clusters.reserve(by_cluster.size());
    for (auto& [cluster, sums] : by_cluster) clusters.push_back(std::move(sums));
    Horizon horizon{.starts = stretches.size(), .clusters = clusters.size()};
    for (size_t predictor = 0; predictor < predictor_names.size(); ++predictor)
      horizon.scores.push_back(pooled_scores(clusters, predictor, means_.size()));
    return horizon;
  }

 private:
  Tallies score(Stretch stretch) const {
    const auto seen = recorded_heat(stretch);
    const auto rolled_out = [&](const Simulator& simulator) {
      Forecast forecast(recording_, stretch);
      simulator.run(stretch, 0, rollouts_, [&](const Draws& draws) {
        forecast.add(draws.frame, draws.outputs, draws.actions.size());
      });
      return forecast.score(seen);
    };
    const auto fixed = [&](const std::vector<double>& values) {
      Forecast forecast(recording_, stretch);
      std::vector<const double*> outputs(values.size());
      for (size_t i = 0; i < values.size(); ++i) outputs[i] = &values[i];
      for (size_t frame = stretch.begin; frame < stretch.end; ++frame)
        forecast.add(frame, outputs, 1);
      return forecast.score(seen);
    };
    return {rolled_out(simulators_[0]), rolled_out(simulators_[1]),
            fixed(last_recorded(stretch.begin)), fixed(means_)};
  }

  std::optional<std::pair<Heat, Heat>> recorded_heat(Stretch stretch) const {
    std::optional<Heat> heat;
    for (size_t frame = stretch.begin; recording_.scene && frame < stretch.end; ++frame) {
      if (!recording_.has_point(frame)) continue;
      if (!heat) heat.emplace(recording_.scene->canvas);
      heat->add(recording_.point(frame));
    }
    return heat ? std::optional(std::pair(*heat, heat->blurred())) : std::nullopt;
  }

  // The mean stands in for an output that the episode has not recorded yet.
  std::vector<double> last_recorded(size_t before) const {
    std::vector<double> last = means_;
    const size_t begin = table_.episode_of(before).begin;
    for (size_t i = 0; i < last.size(); ++i) {
      size_t frame = before;
      while (frame > begin && std::isnan(recording_.outputs[i][frame - 1])) --frame;
      if (frame > begin) last[i] = recording_.outputs[i][frame - 1];
    }
    return last;
  }

  const Table& table_;
  std::vector<double> means_;
  size_t rollouts_;
  Recording recording_;
  std::array<Simulator, 2> simulators_;
  std::map<size_t, size_t> cluster_until_;  // by the frame at which a stretch of it ends
};

// Runs of this many frames, spread evenly over all those that the stretches hold.
std::vector<Stretch> runs_of(size_t frames, std::span<const Stretch> stretches) {
  const auto starts_in = [&](Stretch s) {
    return s.frames() + 1 - std::min(frames, s.frames() + 1);
  };
  size_t total = 0;
  for (const Stretch& stretch : stretches) total += starts_in(stretch);
  const size_t count = std::min(total, most_starts);
  std::vector<Stretch> runs;
  size_t passed = 0;
  auto stretch = stretches.begin();
  for (size_t i = 0; i < count; ++i) {
    // The golden ratio moves each start within its share, so that none keep step with the episodes.
    const size_t low = i * total / count;
    const size_t high = (i + 1) * total / count;
    const auto share = static_cast<double>(high - low);
    const size_t start =
        low + static_cast<size_t>(share * std::fmod(static_cast<double>(i) * 0.6180339887, 1));
    while (start >= passed + starts_in(*stretch)) passed += starts_in(*stretch++);
    runs.push_back({stretch->begin + start - passed, stretch->begin + start - passed + frames});
  }
  return runs;
}

std::vector<size_t> horizon_lengths(std::optional<double> step) {
  if (!step) return {1, 10, 100};
  std::vector<size_t> lengths{1};
  for (const double seconds : {0.25, 1.0}) {
    const auto frames = static_cast<size_t>(std::min(std::round(seconds / *step), 1e15));
    if (frames > lengths.back()) lengths.push_back(frames);
  }
  return lengths;
}

Mean mean_over(const Series& values, std::span<const Stretch> stretches) {
  Mean mean;
  for (const Stretch& stretch : stretches) {
    for (size_t frame = stretch.begin; frame < stretch.end; ++frame) {
      if (!std::isnan(values[frame])) mean.add(values[frame]);
    }
  }
  return mean;
}

bool is_finite(const HorizonFigures& figures) {
  return std::ranges::all_of(figures.horizons, [](const Horizon& horizon) {
    return std::ranges::all_of(horizon.scores, [](const HorizonScores& scores) {
      return std::ranges::all_of(scores.mse,
                                 [](const Pooled& mse) { return std::isfinite(mse.value); });
    });
  });
}

}  // namespace

std::vector<double> output_means(const Model& model, const Table& table) {
  std::vector<double> means;
  for (const Series& values : recorded_outputs(model, table))
    means.push_back(mean_over(values, stretches_of(table)).value());
  return means;
}

HorizonFigures horizon_figures(const Model& policy, const Baselines& baselines, const Table& table,
                               std::span<const Stretch> stretches, size_t rollouts, uint64_t seed) {
  HorizonFigures figures;
  std::vector<Stretch> scored;
  size_t simulated = 0;
  for (Stretch stretch : stretches) {
    simulated += stretch.frames();
    for (size_t t = stretch.begin; t < stretch.end; ++t) figures.frames += table.is_row(t) ? 1 : 0;
    if (stretch.begin == table.episode_of(stretch.begin).begin) ++stretch.begin;
    if (stretch.frames() > 0) scored.push_back(stretch);
  }
  if (scored.empty()) throw UserError("there is no frame to score after an episode's first");
  if (simulated > most_simulated_frames / rollouts) {
    throw UserError(fmt::format("{} rollouts of {} frames are over the limit of {} frames in all",
                                rollouts, simulated, most_simulated_frames));
  }

  const Contest contest(policy, baselines, table, rollouts, seed);
  figures.log_likelihood = mean_over(contest.simulator(0).log_likelihood(), stretches).value();
  figures.constant_rates_log_likelihood =
      mean_over(contest.simulator(1).log_likelihood(), stretches).value();
  const auto step = seconds_a_frame(policy, table);
  for (const size_t frames : horizon_lengths(step)) {
    const std::vector<Stretch> runs = runs_of(frames, scored);
    if (runs.empty()) break;
    Horizon& horizon = figures.horizons.emplace_back(contest.score(runs));
    horizon.frames = frames;
    if (step) horizon.seconds = *step * static_cast<double>(frames);
  }
  figures.horizons.push_back(contest.score(scored));

  if (!std::isfinite(figures.log_likelihood)) {
    figures.warnings.emplace_back(
        "the policy makes some recorded frame impossible; `pilot eval` names the first");
  }
  if (!is_finite(figures)) {
    figures.warnings.emplace_back(
        "an error is not finite: an output is never recorded, or on some frame its rollouts are "
        "all missing or have run off to infinity");
  }
  return figures;
}

}  // namespace pilot
