#include "synth/objective/layout.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <queue>

#include "runtime/eval/evaluate.hpp"
#include "runtime/eval/parallel.hpp"
#include "runtime/infer/emissions.hpp"
#include "runtime/infer/replay.hpp"
#include "synth/objective/labels.hpp"

namespace pilot {
namespace {

struct Stretch {
  size_t begin = 0;
  size_t frames = 0;
  bool starts_episode = false;
};

struct Lane {
  size_t frames = 0;
  std::vector<Stretch> stretches;
};

// Longest first, each to the lane that is shortest so far.
std::vector<Lane> deal(const Table& table, size_t usual_steps) {
  const size_t count =
      kernel_lanes * std::max<size_t>(1, table.frames() / (kernel_lanes * usual_steps));
  const size_t longest = std::max<size_t>(table.frames() / count + 1, usual_steps);
  std::vector<Stretch> stretches;
  for (const Episode& episode : table.episodes) {
    for (size_t begin = episode.begin; begin < episode.end; begin += longest) {
      stretches.push_back({begin, std::min(longest, episode.end - begin), begin == episode.begin});
    }
  }
  std::ranges::stable_sort(stretches, std::greater(), &Stretch::frames);
  std::vector<Lane> lanes(count);
  using Load = std::pair<size_t, size_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> shortest;
  for (size_t i = 0; i < count; ++i) shortest.emplace(0, i);
  for (const Stretch& stretch : stretches) {
    const size_t i = shortest.top().second;
    shortest.pop();
    lanes[i].stretches.push_back(stretch);
    shortest.emplace(lanes[i].frames += stretch.frames, i);
  }
  std::ranges::stable_sort(lanes, std::greater(), &Lane::frames);
  return lanes;
}

}  // namespace

Layout::Layout(const Model& model, const Table& table, std::span<const double> parameters,
               Reading reading, const Tuning& tuning)
    : slots(table.frames()) {
  const size_t actions = model.actions.size();
  // A policy on its own remembers for longer than one that is shown each frame's evidence.
  const std::vector<Lane> lanes = deal(table, tuning.lane_steps(reading.modes));
  std::optional<ModeWeights> weights;
  if (reading.modes) runs = weights.emplace(model, table, tuning).runs;
  for (size_t i = 0; i < lanes.size(); i += kernel_lanes) {
    groups.push_back({frames.size(), lanes[i].frames});
    frames.resize(frames.size() + groups.back().slots());
  }

  const std::vector<Series> evidence = evaluate(model.graph, model.evidence, table, parameters);
  const auto emissions_of = [&](size_t begin, size_t count) {
    std::vector<const double*> columns;
    for (const Series& column : evidence) columns.push_back(&column[begin]);
    Emissions emissions(actions, count);
    emissions.set(0, count, columns, table.labels.empty() ? nullptr : &table.labels[begin],
                  reading.modes ? 0 : reading.label_noise);
    return emissions;
  };
  const Series first = first_probabilities(model, parameters);
  // After a cut, the frame before is all that is known. A policy on its own knows not even that.
  const auto opening = [&](const Stretch& stretch) {
    if (stretch.starts_episode && !model.start) return Series(first);
    Series belief(actions, stretch.starts_episode ? 0 : 1);
    if (stretch.starts_episode) belief[*model.start] = 1;
    if (!stretch.starts_episode && !reading.modes)
      belief = emissions_of(stretch.begin - 1, 1).ratios;
    const double total = std::accumulate(belief.begin(), belief.end(), 0.0);
    for (double& p : belief) p /= total;
    return belief;
  };

  parallel_for(groups.size(), [&](size_t g) {
    Group& group = groups[g];
    group.emission.assign(group.steps * actions, Pack(reading.modes ? 0.0F : 1.0F));
    std::map<std::pair<size_t, bool>, Chain<Pack>::Restart> restarts;
    for (size_t lane = 0; lane < kernel_lanes; ++lane) {
      size_t step = 0;
      for (const Stretch& stretch : lanes[g * kernel_lanes + lane].stretches) {
        const bool before_rules = !stretch.starts_episode || model.start;
        auto& restart = restarts
                            .try_emplace({step, !before_rules}, step, before_rules, Pack(1),
                                         std::vector<Pack>(actions))
                            .first->second;
        restart.keep.lanes[lane] = 0;
        const Series belief = opening(stretch);
        for (size_t a = 0; a < actions; ++a)
          restart.belief[a].lanes[lane] = static_cast<float>(belief[a]);
        const Emissions own = emissions_of(stretch.begin, stretch.frames);
        for (size_t t = stretch.begin; t < stretch.begin + stretch.frames; ++t, ++step) {
          slots[t] = static_cast<uint32_t>(group.begin + step * kernel_lanes + lane);
          frames[slots[t]] = static_cast<uint32_t>(t);
          if (reading.modes && label_at(table, t) == unlabelled) continue;
          const double* row = &own.ratios[(t - stretch.begin) * actions];
          if (const double largest = own.largest[t - stretch.begin]; std::isfinite(largest))
            group.offset += largest;
          for (size_t a = 0; a < actions; ++a) {
            group.emission[step * actions + a].lanes[lane] =
                row[a] < 1e-20 ? 0
                               : static_cast<float>(row[a]) * (weights ? weights->by_frame[t] : 1);
          }
        }
      }
    }
    for (auto& entry : restarts) group.restarts.push_back(std::move(entry.second));
  });
}

}  // namespace pilot
