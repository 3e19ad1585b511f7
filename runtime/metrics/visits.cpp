#include "runtime/metrics/visits.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/data/load.hpp"
#include "runtime/eval/parallel.hpp"

namespace pilot {
namespace {

// Of a duration: the difference of two times is not exact.
constexpr double slack = 1e-4;
// Over all rollouts: every visit is kept, and more would add no digit.
constexpr size_t most_frames = 10'000'000;

struct Visit {
  int8_t action = unlabelled;
  size_t begin = 0;
  size_t end = 0;
};

// The runs of one action in a stretch. Those of `unlabelled` are among them.
std::vector<Visit> visits_in(std::span<const int8_t> actions, Stretch stretch) {
  std::vector<Visit> visits;
  for (size_t t = stretch.begin; t < stretch.end; ++t) {
    if (visits.empty() || visits.back().action != actions[t]) visits.push_back({actions[t], t});
    visits.back().end = t + 1;
  }
  return visits;
}

size_t place_of(int8_t action) { return static_cast<uint8_t>(action); }

std::vector<int8_t> likeliest_actions(const Beliefs& beliefs) {
  std::vector<int8_t> actions(beliefs.p.size() / beliefs.actions);
  for (size_t t = 0; t < actions.size(); ++t)
    actions[t] = static_cast<int8_t>(beliefs.likeliest(t));
  return actions;
}

// Follows the actions frame by frame, and notes each visit that is seen whole.
class Stopwatch {
 public:
  void see(int8_t action, double time, std::vector<Series>& by_action) {
    if (action == action_) return;
    if (action != unlabelled && !std::isnan(time - since_))
      by_action[place_of(action_)].push_back(time - since_);
    since_ = action == unlabelled || action_ == unlabelled ? NAN : time;
    action_ = action;
  }

 private:
  int8_t action_ = unlabelled;
  double since_ = NAN;
};

Series marks_for(const std::vector<Series>& recorded, double step) {
  double longest = 0;
  for (const Series& own : recorded) longest = std::fmax(longest, quantile_of(own, 1));
  Series marks;
  for (double power = std::floor(std::log10(step * (1 + slack) / 2)) + 1;
       marks.size() < 2 || 2 * std::pow(10, power) < longest; ++power)
    marks.push_back(2 * std::pow(10, power));
  return marks;
}

}  // namespace

std::vector<Switches> caught_switches(const Table& table, const Beliefs& beliefs) {
  if (table.labels.empty()) return {};
  const std::vector<int8_t> guesses = likeliest_actions(beliefs);
  std::map<std::pair<size_t, size_t>, Switches> pairs;
  for (const Episode& episode : table.episodes) {
    const std::vector<Visit> labelled = visits_in(table.labels, {episode.begin, episode.end});
    const std::vector<Visit> guessed = visits_in(guesses, {episode.begin, episode.end});
    for (size_t i = 1; i < labelled.size(); ++i) {
      const Visit& before = labelled[i - 1];
      const Visit& after = labelled[i];
      if (before.action == unlabelled || after.action == unlabelled) continue;
      const size_t from = place_of(before.action);
      const size_t to = place_of(after.action);
      Switches& own = pairs.try_emplace({from, to}, Switches{from, to}).first->second;
      ++own.count;
      for (auto guess = std::ranges::upper_bound(guessed, after.begin, {}, &Visit::end);
           guess != guessed.end() && guess->begin < after.end; ++guess) {
        if (guess->action != after.action || guess->begin <= before.begin) continue;
        own.delays.push_back(static_cast<double>(guess->begin) - static_cast<double>(after.begin));
        break;
      }
    }
  }
  std::vector<Switches> all;
  all.reserve(pairs.size());
  for (auto& entry : pairs) std::ranges::sort(all.emplace_back(std::move(entry.second)).delays);
  return all;
}

Durations durations(const Model& policy, const Table& table, std::span<const Stretch> stretches,
                    size_t rollouts, uint64_t seed) {
  const std::optional<double> step = seconds_a_frame(policy, table);
  const std::vector<Series> none(policy.actions.size());
  Durations result{step.has_value(),
                   std::ranges::any_of(table.labels, [](int8_t a) { return a != unlabelled; }),
                   none, none};
  const std::vector<int8_t> recorded =
      result.labelled
          ? table.labels
          : likeliest_actions(infer(policy, table, replay(policy, table), Mode::Viterbi));
  const double unit = step ? policy.columns[*policy.clock].unit.in(Unit::parse("s", {})) : 1;
  const auto time = [&](size_t t) {
    return step ? table.columns[*policy.clock][t] * unit : static_cast<double>(t);
  };

  size_t frames = 1;
  for (const Stretch stretch : stretches) frames += stretch.frames();
  rollouts = std::clamp<size_t>(most_frames / frames, 1, rollouts);
  const Simulator simulator(policy, table, seed);
  std::vector parts(stretches.size(), none);
  parallel_for(stretches.size(), [&](size_t i) {
    std::vector<Stopwatch> watches(rollouts);
    simulator.run(stretches[i], 0, rollouts, [&](const Draws& draws) {
      const bool seen = recorded[draws.frame] != unlabelled;
      for (size_t k = 0; k < draws.actions.size(); ++k) {
        watches[draws.first_rollout + k].see(
            seen ? static_cast<int8_t>(draws.actions[k]) : unlabelled, time(draws.frame), parts[i]);
      }
    });
  });
  for (const Stretch stretch : stretches) {
    Stopwatch watch;
    for (size_t t = stretch.begin; t < stretch.end; ++t)
      watch.see(recorded[t], time(t), result.recorded);
  }
  for (size_t a = 0; a < none.size(); ++a) {
    Series& simulated = result.simulated[a];
    for (const std::vector<Series>& part : parts)
      simulated.insert(simulated.end(), part[a].begin(), part[a].end());
    std::ranges::sort(simulated);
    std::ranges::sort(result.recorded[a]);
  }
  result.marks = marks_for(result.recorded, step.value_or(1));
  return result;
}

double quantile_of(const Series& sorted, double share) {
  if (sorted.empty()) return NAN;
  const double place = share * static_cast<double>(sorted.size() - 1);
  return std::lerp(sorted[static_cast<size_t>(place)],
                   sorted[static_cast<size_t>(std::ceil(place))], place - std::floor(place));
}

double share_under(const Series& sorted, double mark) {
  const auto count = std::ranges::lower_bound(sorted, mark * (1 - slack)) - sorted.begin();
  return static_cast<double>(count) / static_cast<double>(sorted.size());
}

double share_over(const Series& sorted, double mark) {
  const auto count = sorted.end() - std::ranges::upper_bound(sorted, mark * (1 + slack));
  return static_cast<double>(count) / static_cast<double>(sorted.size());
}

std::optional<double> seconds_a_frame(const Model& model, const Table& table) {
  const auto step = median_step(model, table);
  if (!step || !(*step > 0)) return std::nullopt;
  const Unit& unit = model.columns[*model.clock].unit;
  const Unit second = Unit::parse("s", {});
  return unit.same_dimension(second) ? std::optional(*step * unit.in(second)) : std::nullopt;
}

}  // namespace pilot
