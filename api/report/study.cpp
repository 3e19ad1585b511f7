#include "api/report/study.hpp"

#include <algorithm>

#include "runtime/eval/parallel.hpp"
#include "synth/analysis/baselines.hpp"

namespace pilot {
namespace {

constexpr size_t most_rules = 200;
constexpr size_t most_curves = 120;
constexpr size_t most_groups = 400;
// Frames of the data that rollouts run over, all rollouts together.
constexpr size_t duration_frames = 1'000'000;
constexpr size_t horizon_frames = 12'000;
constexpr size_t horizon_rollouts = 32;

void add_rules(Study& study) {
  study.seen = explain(study.policy, study.table);
  const Quantities& quantities = study.quantities.emplace(study.policy, study.seen);
  study.listed = busiest_rules(study.seen);
  study.listed.resize(std::min(study.listed.size(), most_rules));
  std::vector<std::pair<size_t, const Quantity*>> wanted;
  for (const size_t rule : study.listed) {
    for (const Quantity& quantity : quantities.by_rule[rule]) wanted.emplace_back(rule, &quantity);
  }
  std::ranges::sort(study.listed);
  std::vector<std::optional<Curve>> curves(std::min(wanted.size(), most_curves));
  study.curves_left_out = wanted.size() - curves.size();
  parallel_for(curves.size(), [&](size_t i) {
    curves[i] =
        curve_of(quantities.model, study.table, study.seen, wanted[i].first, *wanted[i].second);
  });
  study.curves.resize(study.seen.rules.size());
  for (size_t i = 0; i < curves.size(); ++i) {
    if (curves[i]) study.curves[wanted[i].first].push_back(std::move(*curves[i]));
  }
  if (!study.policy.evidence.empty())
    study.residuals = residuals(study.policy, study.table, study.seen.hindsight.beliefs);
  // The beliefs are the largest part of all, and have served.
  study.seen.hindsight.beliefs.p = Series();
  study.seen.hindsight.left = std::vector<float>();
  study.seen.hindsight.trials.clear();
}

void add_groups(Study& study, const Model& rates) {
  const std::vector<Group> all = study.table.groups();
  study.group_count = all.size();
  if (all.size() < 2) return;
  Table first;
  if (all.size() > most_groups) {
    std::vector<Episode> episodes;
    for (const Group& group : std::span(all).first(most_groups))
      episodes.insert(episodes.end(), group.episodes.begin(), group.episodes.end());
    first = study.table.subset(episodes);
  }
  const Table& table = first.episodes.empty() ? study.table : first;
  study.groups = {fit_by_group(study.policy, table), fit_by_group(rates, table)};
}

// On episodes spread evenly over the data, or their starts.
void add_horizons(Study& study, const Model& rates, const Table& training) {
  const Table& table = study.table;
  const size_t count =
      std::clamp<size_t>(table.episodes.size() * horizon_frames / table.frames(),
                         std::min<size_t>(8, table.episodes.size()), table.episodes.size());
  std::vector<Episode> chosen;
  for (size_t i = 0; i < count; ++i) {
    Episode& episode = chosen.emplace_back(table.episodes[i * table.episodes.size() / count]);
    if (table.frames() > horizon_frames)
      episode.end = std::min(episode.end, episode.begin + 2 * horizon_frames / count + 2);
  }
  Table sample = table.subset(chosen);
  sample.labels.clear();
  const std::vector<Stretch> stretches = stretches_of(sample, 1);
  if (stretches.empty()) return;
  study.horizon_frames = sample.frames();
  study.horizons = horizon_figures(study.policy, {rates, output_means(study.policy, training)},
                                   sample, stretches, horizon_rollouts, 0);
}

void add_fits(Study& study) {
  const Model& policy = study.policy;
  const Table& table = study.table;
  study.fits = {assess("this policy", policy, 0, table, study.sources.held_out)};
  if (!study.fits[0].training.is_scored()) return;
  const Table& training = study.sources.training != nullptr ? *study.sources.training : table;
  const std::vector<Baseline> baselines = baselines_of(policy, training);
  for (const auto& [name, model] : baselines)
    study.fits.push_back(assess(name, model, 0, table, study.sources.held_out));
  add_groups(study, baselines[0].model);
  if (!table.labels.empty())
    study.switches =
        caught_switches(table, infer(policy, table, replay(policy, table), Mode::Policy));
  if (study.no_rollouts) return;
  study.durations = durations(policy, table, stretches_of(table),
                              std::clamp<size_t>(duration_frames / table.frames(), 1, 64), 0);
  if (!drawn_outputs(policy).empty()) add_horizons(study, baselines[0].model, training);
}

}  // namespace

Study::Study(const Model& model, const Table& data, const Sources& more)
    : policy(model), table(data), sources(more) {
  // A fault in the outputs is reported once, and always the same one.
  check_outputs(policy, table);
  try {
    check_feedback(policy);
  } catch (const UserError& error) {
    no_rollouts = error.what();
  }
  const std::array<std::function<void()>, 3> jobs{[&] { add_rules(*this); },
                                                  [&] { add_fits(*this); },
                                                  [&] { front = pilot::front(policy, table); }};
  parallel_for(jobs.size(), [&](size_t i) { jobs[i](); });
}

}  // namespace pilot
