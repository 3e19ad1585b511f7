#include "api/jobs/simulate.hpp"

#include "api/report/png.hpp"
#include "cli/show.hpp"
#include "runtime/eval/parallel.hpp"

namespace pilot::cli {
namespace {

struct Arguments {
  std::string policy;
  std::vector<std::string> data;
  jobs::SimulateOptions options;
  std::string output;
  size_t threads = 0;
  std::vector<std::string> train;
  bool json = false;
  std::string heat_map;
  std::string trace;
};

void deliver_picture(const std::string& path, const Figure& figure) {
  deliver(path, picture_file(path, figure));
}

void run(const Arguments& arguments) {
  jobs::SimulateOptions options = arguments.options;
  options.train = if_any(arguments.train);
  options.heat_map = !arguments.heat_map.empty();
  options.trace = !arguments.trace.empty();
  options.draws =
      !arguments.output.empty() || !(options.figures || options.heat_map || options.trace);
  if (!options.figures && (arguments.json || options.train || !options.label.empty()))
    throw UsageError("--json, --label and --train belong to --figures");
  const Model policy = jobs::read_policy(arguments.policy);
  std::vector<std::string> inputs = arguments.data;
  inputs.insert(inputs.end(), arguments.train.begin(), arguments.train.end());
  if (!options.scene.empty()) inputs.push_back(options.scene);
  const std::vector outputs{arguments.output, arguments.heat_map, arguments.trace};
  check_outputs(outputs, policy, inputs, arguments.json);

  const jobs::Simulated result = jobs::simulate(policy, arguments.data, options, warn);
  if (options.draws) deliver(arguments.output, rollouts_csv(result.policy, result.draws));
  if (options.heat_map) deliver_picture(arguments.heat_map, result.heat_map);
  if (options.trace) deliver_picture(arguments.trace, result.trace);
  if (options.figures) show(result, arguments.json, std::ranges::count(outputs, "-") > 0);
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
        &arguments->options.figures},
       {"--train", "DATA", "Fit the baselines on this, not on the data that is scored",
        &arguments->train},
       label_option(arguments->options.label),
       json_option(arguments->json),
       {"--heat-map", "FILE", "Draw where the first episode's rollouts go, as .svg or else as PNG",
        &arguments->heat_map},
       {"--trace", "FILE", "Draw the first episode's outputs over time, likewise",
        &arguments->trace},
       {"--scene", "PICTURE", "A PNG or JPEG of the screen, to lie under both",
        &arguments->options.scene},
       {"--episode", "NAME", "Use only this episode", &arguments->options.episode},
       {"--from", "N", "Follow the recording until this frame of each episode (default 0)",
        &arguments->options.from},
       {"--frames", "N", "Stop after this many frames (default: at the episode's end)",
        &arguments->options.frames},
       {"--rollouts", "N", "How many (default: 1 for CSV, 64 for figures, 256 for pictures)",
        &arguments->options.rollouts},
       {"--seed", "N", "The same seed gives the same bytes (default 0)", &arguments->options.seed},
       {"--threads", "N", "At most this many (default: one for each core)", &arguments->threads}},
      [arguments] { with_threads(arguments->threads, [&] { run(*arguments); }); }};
}

}  // namespace pilot::cli
