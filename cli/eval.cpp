#include "api/jobs/eval.hpp"

#include "cli/show.hpp"

namespace pilot::cli {
namespace {

struct Arguments {
  std::string policy;
  std::vector<std::string> data;
  jobs::EvalOptions options;
  bool json = false;
};

void run(const Arguments& arguments) {
  const Model policy = jobs::read_policy(arguments.policy);
  show(jobs::evaluate(policy, arguments.data, arguments.options, warn), arguments.json);
}

}  // namespace

Command eval_command() {
  auto arguments = std::make_shared<Arguments>();
  return {"eval",
          "Score a policy on demonstrations",
          "pilot eval policy.pilot test/ --label action --json",
          {policy_option(arguments->policy), data_option(arguments->data),
           label_option(arguments->options.label), json_option(arguments->json)},
          [arguments] { run(*arguments); }};
}

}  // namespace pilot::cli
