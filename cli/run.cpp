#include <map>

#include "cli/command.hpp"
#include "runtime/data/load.hpp"
#include "runtime/infer/decisions.hpp"

namespace pilot::cli {
namespace {

struct Arguments {
  std::string policy;
  std::vector<std::string> data;
  std::string mode = "filter";
  std::string output;
};

void run(const Arguments& arguments) {
  const std::map<std::string, Mode> modes{{"filter", Mode::Filter},
                                          {"policy", Mode::Policy},
                                          {"smooth", Mode::Smooth},
                                          {"viterbi", Mode::Viterbi}};
  Model model = compile_policy(parse_file(arguments.policy));
  check_outputs({arguments.output}, model, arguments.data);
  const Table table =
      load(model, arguments.data,
           {.labels = false, .outputs_optional = true, .groups = false, .warn = warn});
  model = with_step(std::move(model), table);
  deliver(arguments.output, decisions_csv(model, table, modes.at(arguments.mode)));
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
