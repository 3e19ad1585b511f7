#include "api/report/page.hpp"
#include "cli/command.hpp"
#include "runtime/data/load.hpp"
#include "runtime/simulate/scene.hpp"

namespace pilot::cli {
namespace {

struct Arguments {
  std::string policy;
  std::vector<std::string> data;
  std::string label;
  std::string output;
};

void run(const Arguments& arguments) {
  Model policy = compile_policy(parse_file(arguments.policy));
  check_outputs({arguments.output}, policy, arguments.data);
  read_object_columns(policy);
  const Table table = load(policy, arguments.data, {.label = arguments.label, .warn = warn});
  policy = with_step(std::move(policy), table);
  deliver(arguments.output, report_page(policy, table, warn));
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
           label_option(arguments->label)},
          [arguments] { run(*arguments); }};
}

}  // namespace pilot::cli
