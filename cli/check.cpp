#include <fmt/core.h>

#include "cli/json.hpp"
#include "runtime/data/load.hpp"
#include "synth/features/sketches.hpp"

namespace pilot::cli {
namespace {

struct Arguments {
  std::string file;
  std::vector<std::string> data;
  std::string label;
  bool base_sketches = false;
  bool json = false;
};

void run(const Arguments& arguments) {
  Model model = compile(parse_file(arguments.file));
  Json result{{"kind", model.is_policy() ? "policy" : "sketch"},
              {"actions", model.actions.size()},
              {"rules", model.rules.size()},
              {"numbers_to_fit", model.parameters.size() - model.sites.size()},
              {"holes_to_search", model.sites.size()},
              {"notes", model.notes}};
  std::string text;
  for (const std::string& note : model.notes) text += note + "\n";
  if (arguments.base_sketches) {
    const std::vector<std::string> sketches = list_base_sketches(model.program);
    for (const std::string& sketch : sketches) text += sketch + "\n";
    text +=
        fmt::format("{} base sketches from {} features\n", sketches.size(), model.features.size());
    result["base_sketches"] = sketches;
  }
  text += fmt::format("{}: a {} with {} actions and {} rules", arguments.file,
                      model.is_policy() ? "policy" : "sketch", model.actions.size(),
                      model.rules.size());
  if (!model.is_policy()) {
    text += fmt::format("; {} numbers to fit and {} holes to search",
                        model.parameters.size() - model.sites.size(), model.sites.size());
  }
  text += "\n";
  if (!arguments.data.empty()) {
    const Table table = load(model, arguments.data, {.label = arguments.label, .warn = warn});
    model = with_step(std::move(model), table);
    pilot::check_outputs(model, table);
    text += fmt::format("The data fits: {} frames in {} episodes\n", table.frames(),
                        table.episodes.size());
    result["frames"] = table.frames();
    result["episodes"] = table.episodes.size();
  }
  if (arguments.json) {
    deliver_json(result);
  } else {
    deliver("", text);
  }
}

}  // namespace

Command check_command() {
  auto arguments = std::make_shared<Arguments>();
  return {"check",
          "Check a program's types and units, and whether the data fits it",
          "pilot check sketch.pilot train/",
          {{"FILE", "", "A sketch or a policy", &arguments->file, true},
           data_option(arguments->data, false),
           label_option(arguments->label),
           {"--base-sketches", "",
            "List and count the unit-correct predicates that a search starts from",
            &arguments->base_sketches},
           json_option(arguments->json)},
          [arguments] { run(*arguments); }};
}

}  // namespace pilot::cli
