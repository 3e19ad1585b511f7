#include "api/jobs/explain.hpp"

#include "cli/show.hpp"

namespace pilot::cli {
namespace {

struct Arguments {
  std::string policy;
  std::vector<std::string> data;
  jobs::ExplainOptions options;
  bool json = false;
};

void run(const Arguments& arguments) {
  const Model policy = jobs::read_policy(arguments.policy);
  show(jobs::explain(policy, arguments.data, arguments.options, warn), arguments.json);
}

}  // namespace

Command explain_command() {
  auto arguments = std::make_shared<Arguments>();
  return {"explain",
          "Say in words what each rule does on some data, or why one frame went as it did",
          "pilot explain policy.pilot drive.csv --frame 120",
          {policy_option(arguments->policy),
           data_option(arguments->data),
           label_option(arguments->options.label),
           {"--frame", "N", "Explain this frame, counted from 0 through all the data",
            &arguments->options.frame},
           {"--episode", "NAME", "Count --frame within this episode, as `pilot run` does",
            &arguments->options.episode},
           json_option(arguments->json)},
          [arguments] { run(*arguments); }};
}

}  // namespace pilot::cli
