#include "synth/objective/layout.hpp"

#include <algorithm>
#include <map>
#include <queue>

#include "runtime/eval/evaluate.hpp"
#include "runtime/eval/parallel.hpp"
#include "runtime/infer/replay.hpp"
#include "synth/objective/emission.hpp"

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
std::vector<Lane> deal(const Table& table) {
  constexpr size_t usual_steps = 512;
  const size_t count =
      kernel_lanes * std::max<size_t>(1, table.frames() / (kernel_lanes * usual_steps));
  const size_t longest = std::max<size_t>(table.frames() / count + 1, usual_steps / 2);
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

// The belief that a stretch starts from, and whether that is before the first frame's rules.
std::pair<std::vector<double>, bool> opening(const Model& model, const Table& table,
                                             const Stretch& stretch,
                                             const std::vector<double>& first) {
  if (stretch.starts_episode && !model.start) return {first, false};
  const int8_t before = stretch.starts_episode ? static_cast<int8_t>(*model.start)
                                               : label_at(table, stretch.begin - 1);
  std::vector<double> belief(first.size(),
                             before == unlabelled ? 1.0 / static_cast<double>(first.size()) : 0);
  if (before != unlabelled) belief[static_cast<uint8_t>(before)] = 1;
  return {belief, true};
}

}  // namespace

Layout::Layout(const Model& model, const Table& table, std::span<const double> parameters,
               double free_run_weight)
    : free_run_costs(pilot::free_run_costs(model, table, free_run_weight)) {
  const size_t actions = model.actions.size();
  const std::vector<double> first = first_probabilities(model, parameters);
  const std::vector<Lane> lanes = deal(table);
  for (size_t i = 0; i < lanes.size(); i += kernel_lanes) {
    groups.push_back({frames.size(), lanes[i].frames});
    frames.resize(frames.size() + groups.back().slots());
  }
  used.resize(frames.size());

  for (size_t g = 0; g < groups.size(); ++g) {
    Group& group = groups[g];
    std::map<std::pair<size_t, bool>, Chain<Pack>::Restart> restarts;
    for (size_t lane = 0; lane < kernel_lanes; ++lane) {
      size_t step = 0;
      for (const Stretch& stretch : lanes[g * kernel_lanes + lane].stretches) {
        const auto [belief, before_rules] = opening(model, table, stretch, first);
        auto& restart = restarts
                            .try_emplace({step, !before_rules}, step, before_rules, Pack(1),
                                         std::vector<Pack>(actions))
                            .first->second;
        restart.keep.lanes[lane] = 0;
        for (size_t a = 0; a < actions; ++a)
          restart.belief[a].lanes[lane] = static_cast<float>(belief[a]);
        for (size_t t = stretch.begin; t < stretch.begin + stretch.frames; ++t, ++step) {
          frames[group.begin + step * kernel_lanes + lane] = static_cast<uint32_t>(t);
          used[group.begin + step * kernel_lanes + lane] = true;
        }
      }
    }
    for (auto& entry : restarts) group.restarts.push_back(std::move(entry.second));
  }

  const std::vector<Series> evidence = evaluate(model.graph, model.evidence, table, parameters);
  parallel_for(groups.size(), [&](size_t g) {
    Group& group = groups[g];
    group.emission.assign(group.steps * actions, Pack(1));
    if (!free_run_costs.empty()) group.labels.resize(group.steps * actions);
    std::vector<double> row(actions);
    for (size_t slot = 0; slot < group.slots(); ++slot) {
      if (!used[group.begin + slot]) continue;
      const size_t frame = frames[group.begin + slot];
      const size_t at = slot / kernel_lanes * actions;
      const int8_t label = label_at(table, frame);
      for (size_t a = 0; a < actions; ++a) row[a] = evidence.empty() ? 0 : evidence[a][frame];
      to_emission(row, label);
      for (size_t a = 0; a < actions; ++a) {
        const float ratio = row[a] < 1e-20 ? 0 : static_cast<float>(row[a]);
        group.emission[at + a].lanes[slot % kernel_lanes] = ratio;
        if (!group.labels.empty() && label != unlabelled)
          group.labels[at + a].lanes[slot % kernel_lanes] = ratio;
      }
    }
  });
}

}  // namespace pilot
