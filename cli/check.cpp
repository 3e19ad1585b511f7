#include <fmt/core.h>

#include "cli/json.hpp"
#include "runtime/load.hpp"

namespace pilot::cli {
namespace {

struct Arguments {
  std::string file;
  std::vector<std::string> data;
  bool json = false;
};

void run(const Arguments& arguments) {
  const Model model = compile(parse_file(arguments.file));
  if (!arguments.data.empty())
    pilot::check_outputs(model, load(model, arguments.data, {.warn = warn}));
  for (const std::string& note : model.notes) fmt::print("{}\n", note);
  fmt::print("{}: no faults\n", arguments.file);
}

}  // namespace

Command check_command() {
  auto arguments = std::make_shared<Arguments>();
  return {"check",
          "Check a program's types and units, and whether the data fits it",
          "pilot check sketch.pilot train/",
          {{"FILE", "", "A sketch or a policy", &arguments->file, true},
           data_option(arguments->data, false)},
          [arguments] { run(*arguments); }};
}

}  // namespace pilot::cli
