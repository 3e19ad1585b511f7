#include "api/jobs/run.hpp"

#include "cli/command.hpp"

namespace pilot::cli {
namespace {

struct Arguments {
  std::string policy;
  std::vector<std::string> data;
  std::string mode = "filter";
  std::string output;
};

void run(const Arguments& arguments) {
  const Model policy = jobs::read_policy(arguments.policy);
  check_outputs({arguments.output}, policy, arguments.data);
  const jobs::RunOptions options{jobs::mode_named(arguments.mode)};
  if (arguments.data == std::vector<std::string>{"-"} &&
      (arguments.output.empty() || arguments.output == "-")) {
    jobs::run_live(policy, options, warn, [](std::string_view csv) { deliver("", csv); });
    return;
  }
  const jobs::Run result = jobs::run(policy, arguments.data, options, warn);
  deliver(arguments.output, decisions_csv(result.policy, result.table, result.decided));
}

}  // namespace

Command run_command() {
  auto arguments = std::make_shared<Arguments>();
  return {
      "run",
      "Write the action, its probabilities and the deciding rule for every frame",
      "pilot run policy.pilot drive.csv --mode smooth -o actions.csv",
      {policy_option(arguments->policy),
       data_option(arguments->data),
       {"--mode",
        "MODE",
        "filter (default): weigh the outputs so far; policy: the rules alone; smooth: weigh the "
        "whole episode; viterbi: the likeliest path",
        &arguments->mode,
        false,
        {"filter", "policy", "smooth", "viterbi"}},
       {"-o,--output", "FILE", "Write the CSV here, not to standard output", &arguments->output}},
      [arguments] { run(*arguments); }};
}

}  // namespace pilot::cli
