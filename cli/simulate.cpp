#include <fmt/core.h>

#include <algorithm>

#include "api/report/heat_map.hpp"
#include "cli/command.hpp"
#include "cli/simulate_figures.hpp"
#include "runtime/data/load.hpp"
#include "runtime/eval/parallel.hpp"
#include "runtime/simulate/scene.hpp"

namespace pilot::cli {
namespace {

constexpr size_t unset = SIZE_MAX;
constexpr size_t most_rollouts = 100'000;

struct Arguments {
  std::string policy;
  std::vector<std::string> data;
  std::string output;
  std::string episode;
  std::string label;
  size_t from = 0;
  size_t frames = unset;
  size_t rollouts = unset;
  size_t seed = 0;
  size_t threads = 0;
  bool figures = false;
  std::vector<std::string> train;
  bool json = false;
  std::string heat_map;
  std::string trace;

  bool draws() const { return !heat_map.empty() || !trace.empty(); }
  bool writes_csv() const { return !output.empty() || !(figures || draws()); }
  size_t rollouts_or(size_t usual) const { return rollouts == unset ? usual : rollouts; }
};

void check_call(const Arguments& arguments) {
  if (arguments.frames == 0) throw UsageError("--frames must be at least 1");
  if (arguments.rollouts == 0 || arguments.rollouts_or(1) > most_rollouts)
    throw UsageError(fmt::format("--rollouts must be from 1 to {}", most_rollouts));
  if (!arguments.figures &&
      (arguments.json || !arguments.train.empty() || !arguments.label.empty()))
    throw UsageError("--json, --label and --train belong to --figures");
}

void check_policy(const Arguments& arguments, const Model& model) {
  if (arguments.draws() && drawn_outputs(model).empty())
    throw UserError(arguments.policy, "with no `observe` there is no output to predict");
  if (!arguments.heat_map.empty() && !has_point(model)) {
    throw UserError(arguments.policy,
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

std::vector<Stretch> chosen_stretches(const Arguments& arguments, const Table& table) {
  std::vector<Stretch> stretches = stretches_of(table, arguments.from, arguments.frames);
  if (stretches.empty()) {
    throw UserError(
        fmt::format("no episode has a frame {}; the longest ends at frame {}", arguments.from,
                    std::ranges::max(table.episodes, {}, &Episode::frames).frames() - 1));
  }
  if (stretches.size() < table.episodes.size()) {
    warn(fmt::format("left out {} of {} episodes, which end before frame {}",
                     table.episodes.size() - stretches.size(), table.episodes.size(),
                     arguments.from));
  }
  return stretches;
}

void draw(const Arguments& arguments, const Model& model, const Table& table, Stretch stretch) {
  const Episode& episode = table.episode_of(stretch.begin);
  const Table one = table.subset({&episode, 1});
  const Stretch shown{stretch.begin - episode.begin, stretch.end - episode.begin};
  const PictureOptions options{arguments.rollouts_or(PictureOptions().rollouts), arguments.seed};
  if (!arguments.heat_map.empty())
    deliver(arguments.heat_map, heat_map_png(model, one, shown, options));
  if (!arguments.trace.empty()) deliver(arguments.trace, trace_png(model, one, shown, options));
}

void run(const Arguments& arguments) {
  check_call(arguments);
  Model model = compile_policy(parse_file(arguments.policy));
  check_policy(arguments, model);
  std::vector<std::string> inputs = arguments.data;
  inputs.insert(inputs.end(), arguments.train.begin(), arguments.train.end());
  check_outputs({arguments.output, arguments.heat_map, arguments.trace}, model, inputs);
  if (arguments.figures || !arguments.heat_map.empty()) read_object_columns(model);
  Table table = load(model, arguments.data,
                     {.label = arguments.label,
                      .labels = arguments.figures,
                      .outputs_optional = !arguments.figures,
                      .groups = false,
                      .warn = warn});
  model = with_step(std::move(model), table);
  if (!arguments.episode.empty()) table = only_episode(table, arguments.episode);
  if (arguments.figures && drawn_outputs(model).empty() &&
      std::ranges::count(table.labels, unlabelled) == std::ssize(table.labels))
    throw UserError(arguments.policy,
                    "with no `observe` and no labels there is nothing to compare; see --label");
  const std::vector<Stretch> stretches = chosen_stretches(arguments, table);

  if (arguments.writes_csv()) {
    deliver(arguments.output,
            rollouts_csv(model, table, stretches, arguments.rollouts_or(1), arguments.seed));
  }
  if (arguments.draws()) draw(arguments, model, table, stretches[0]);
  if (arguments.figures) {
    print_figures(model, std::move(table), stretches,
                  {arguments.train, arguments.rollouts_or(64), arguments.seed, arguments.json});
  }
}

}  // namespace

Command simulate_command() {
  auto arguments = std::make_shared<Arguments>();
  return {
      "simulate",
      "Let a policy draw its own actions and outputs: as CSV, figures or pictures",
      "pilot simulate gaze.pilot test/ --figures --heat-map heat.png",
      {policy_option(arguments->policy),
       data_option(arguments->data),
       {"-o,--output", "FILE",
        "Write the rollouts here as CSV; they go to standard output if nothing else is asked for",
        &arguments->output},
       {"--figures", "", "Compare durations with the recording, and score the outputs by horizon",
        &arguments->figures},
       {"--train", "DATA", "Fit the baselines on this, not on the data that is scored",
        &arguments->train},
       label_option(arguments->label),
       json_option(arguments->json),
       {"--heat-map", "PNG", "Draw where the first episode's rollouts go", &arguments->heat_map},
       {"--trace", "PNG", "Draw the first episode's outputs over time", &arguments->trace},
       {"--episode", "NAME", "Use only this episode", &arguments->episode},
       {"--from", "N", "Follow the recording until this frame of each episode (default 0)",
        &arguments->from},
       {"--frames", "N", "Stop after this many frames (default: at the episode's end)",
        &arguments->frames},
       {"--rollouts", "N", "How many (default: 1 for CSV, 64 for figures, 256 for pictures)",
        &arguments->rollouts},
       {"--seed", "N", "The same seed gives the same bytes (default 0)", &arguments->seed},
       {"--threads", "N", "At most this many (default: one for each core)", &arguments->threads}},
      [arguments] { with_threads(arguments->threads, [&] { run(*arguments); }); }};
}

}  // namespace pilot::cli
