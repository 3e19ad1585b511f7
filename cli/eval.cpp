#include <fmt/core.h>

#include "cli/json.hpp"
#include "runtime/data/load.hpp"

namespace pilot::cli {
namespace {

struct Arguments {
  std::string policy;
  std::vector<std::string> data;
  std::string label;
  bool json = false;
};

std::string as_text(const Figures& figures) {
  std::string text = fmt::format("{:<24}{:>10}\n", "frames", figures.frames);
  for (const auto& [name, value] : figures.means())
    text += fmt::format("{:<24}{:>10.4f}\n", name, value);
  if (figures.overall_kappa)
    text += fmt::format("{:<24}{:>10.4f}\n", "overall_kappa", *figures.overall_kappa);
  for (const auto& [name, value] : figures.kappa)
    text += fmt::format("kappa {:<18}{:>10.4f}\n", name, value);
  if (figures.one_step_ahead)
    text += "The rules read past outputs, so these figures are one step ahead.\n";
  return text;
}

void run(const Arguments& arguments) {
  Model model = compile_policy(parse_file(arguments.policy));
  const Table table = load(model, arguments.data, {.label = arguments.label, .warn = warn});
  model = with_step(std::move(model), table);
  const Figures result = figures(model, table, replay(model, table));
  for (const std::string& warning : result.warnings) warn(warning);
  if (result.means().empty())
    warn("with no `observe` and no labels there is nothing to score; see --label");
  if (arguments.json) {
    deliver_json(to_json(result));
  } else {
    deliver("", as_text(result));
  }
}

}  // namespace

Command eval_command() {
  auto arguments = std::make_shared<Arguments>();
  return {"eval",
          "Score a policy on demonstrations",
          "pilot eval policy.pilot test/ --label action --json",
          {policy_option(arguments->policy), data_option(arguments->data),
           label_option(arguments->label), json_option(arguments->json)},
          [arguments] { run(*arguments); }};
}

}  // namespace pilot::cli
