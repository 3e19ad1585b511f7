#include "api/jobs/simulate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "api/report/heat_map.hpp"
#include "runtime/simulate/scene.hpp"
#include "synth/analysis/baselines.hpp"

namespace pilot::jobs {
namespace {

constexpr size_t most_rollouts = 100'000;

void check_call(const SimulateOptions& options) {
  if (!options.scene.empty() && !options.heat_map && !options.trace)
    throw UsageError("--scene belongs to --heat-map and --trace");
  if (options.frames == 0) throw UsageError("--frames must be at least 1");
  if (options.rollouts == 0 || options.rollouts > most_rollouts)
    throw UsageError(fmt::format("--rollouts must be from 1 to {}", most_rollouts));
}

void check_policy(const SimulateOptions& options, const Model& model) {
  if ((options.heat_map || options.trace) && drawn_outputs(model).empty())
    throw UserError(model.program.source->path, "with no `observe` there is no output to predict");
  if (options.heat_map && !has_point(model)) {
    throw UserError(model.program.source->path,
                    "a heat map needs two observed outputs that form a point: the same unit, and "
                    "names such as `gaze_x` and `gaze_y`");
  }
  check_feedback(model);
}

Table only_episode(const Table& table, const std::string& name) {
  std::vector<Episode> chosen;
  std::vector<std::string> known;
  for (const Episode& episode : table.episodes) {
    if (episode.name == name) chosen.push_back(episode);
    known.push_back(episode.name);
  }
  if (chosen.empty()) {
    const std::string hint = suggestion(name, known);
    throw UserError(fmt::format("no episode is called `{}`{}", name,
                                hint.empty() ? "; the first is `" + known[0] + "`" : hint));
  }
  return table.subset(chosen);
}

std::vector<Stretch> chosen_stretches(const SimulateOptions& options, const Table& table,
                                      const Warn& warn) {
  std::vector<Stretch> stretches = stretches_of(table, options.from, options.frames);
  if (stretches.empty()) {
    throw UserError(
        fmt::format("no episode has a frame {}; the longest ends at frame {}", options.from,
                    std::ranges::max(table.episodes, {}, &Episode::frames).frames() - 1));
  }
  if (stretches.size() < table.episodes.size()) {
    warn(fmt::format("left out {} of {} episodes, which end before frame {}",
                     table.episodes.size() - stretches.size(), table.episodes.size(),
                     options.from));
  }
  return stretches;
}

void draw(const SimulateOptions& options, const Table& table, Stretch stretch,
          const std::optional<Backdrop>& backdrop, Simulated& result) {
  const Episode& episode = table.episode_of(stretch.begin);
  const Table one = table.subset({&episode, 1});
  const Stretch shown{stretch.begin - episode.begin, stretch.end - episode.begin};
  const PictureOptions picture{options.rollouts.value_or(PictureOptions().rollouts), options.seed,
                               backdrop ? &*backdrop : nullptr};
  if (options.heat_map) result.heat_map = heat_map(result.policy, one, shown, picture);
  if (options.trace) result.trace = trace_figure(result.policy, one, shown, picture);
}

Table part_of(const Table& table, std::span<const Stretch> stretches) {
  std::vector<Episode> scored;
  for (const Stretch& stretch : stretches) {
    const Episode& episode = table.episode_of(stretch.begin);
    scored.push_back({episode.name, episode.file, stretch.begin, stretch.end});
  }
  return table.subset(scored);
}

HorizonFigures scored_by_horizon(const Model& policy, const Table& table,
                                 std::span<const Stretch> stretches, const SimulateOptions& options,
                                 size_t rollouts, const Warn& warn) {
  Table training = options.train ? table_for(policy, *options.train,
                                             {.labels = false, .groups = false, .warn = warn})
                                 : part_of(table, stretches);
  const Model rates = constant_rates(policy, training);
  const Baselines baselines{rates, output_means(policy, training)};
  training = {};
  HorizonFigures figures =
      horizon_figures(policy, baselines, table, stretches, rollouts, options.seed);
  for (const std::string& warning : figures.warnings) warn(warning);
  return figures;
}

SimulatedFigures figures_of(const Model& policy, Table table, std::span<const Stretch> stretches,
                            const SimulateOptions& options, const Warn& warn) {
  SimulatedFigures figures{options.rollouts.value_or(64), options.train.has_value()};
  // Rollouts read no labels.
  std::vector<int8_t> labels = std::exchange(table.labels, {});
  if (!drawn_outputs(policy).empty())
    figures.horizons = scored_by_horizon(policy, table, stretches, options, figures.rollouts, warn);
  table.labels = std::move(labels);
  figures.durations = durations(policy, table, stretches, figures.rollouts, options.seed);
  if (figures.horizons) {
    const Table scored = part_of(table, stretches);
    const Beliefs actions = hindsight(policy, scored, replay(policy, scored)).beliefs;
    figures.residuals = residuals(policy, scored, actions, options.seed);
  }
  return figures;
}

}  // namespace

Simulated simulate(Model policy, const Recordings& data, const SimulateOptions& options,
                   const Warn& warn) {
  check_call(options);
  check_policy(options, policy);
  const std::optional<Backdrop> backdrop = backdrop_for(policy, options.scene);
  if (options.figures || options.heat_map) read_object_columns(policy);
  auto [model, table] = load_for(std::move(policy), data,
                                 {.label = options.label,
                                  .labels = options.figures,
                                  .outputs_optional = !options.figures,
                                  .groups = options.figures,
                                  .warn = warn});
  if (!options.episode.empty()) table = only_episode(table, options.episode);
  if (options.figures && drawn_outputs(model).empty() &&
      std::ranges::count(table.labels, unlabelled) == std::ssize(table.labels))
    throw UserError(model.program.source->path,
                    "with no `observe` and no labels there is nothing to compare; see --label");
  const std::vector<Stretch> stretches = chosen_stretches(options, table, warn);

  Simulated result{std::move(model)};
  if (options.draws) {
    result.draws =
        roll_out(result.policy, table, stretches, options.rollouts.value_or(1), options.seed);
  }
  if (options.heat_map || options.trace) draw(options, table, stretches[0], backdrop, result);
  if (options.figures)
    result.figures = figures_of(result.policy, std::move(table), stretches, options, warn);
  return result;
}

}  // namespace pilot::jobs
