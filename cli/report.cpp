#include "api/jobs/report.hpp"

#include "cli/command.hpp"

namespace pilot::cli {
namespace {

struct Arguments {
  std::string policy;
  std::vector<std::string> data;
  jobs::ReportOptions options;
  std::string output;
};

void run(const Arguments& arguments) {
  const Model policy = jobs::read_policy(arguments.policy);
  check_outputs({arguments.output}, policy, arguments.data);
  deliver(arguments.output, jobs::report(policy, arguments.data, arguments.options, warn).html);
}

}  // namespace

Command report_command() {
  auto arguments = std::make_shared<Arguments>();
  return {"report",
          "Write one self-contained HTML page about a policy on some data",
          "pilot report policy.pilot test/ -o report.html",
          {policy_option(arguments->policy),
           data_option(arguments->data),
           {"-o,--output", "PAGE.html", "Where to write the page", &arguments->output, true},
           label_option(arguments->options.label)},
          [arguments] { run(*arguments); }};
}

}  // namespace pilot::cli
