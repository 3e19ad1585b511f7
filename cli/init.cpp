#include <fmt/core.h>

#include <filesystem>

#include "cli/command.hpp"
#include "lang/syntax/files.hpp"
#include "lang/syntax/limits.hpp"
#include "runtime/data/load.hpp"
#include "synth/starter/starter.hpp"

namespace pilot::cli {
namespace {

struct Arguments {
  std::vector<std::string> data;
  StarterOptions options;
  std::string output;
  bool force = false;
};

void run(const Arguments& arguments) {
  const size_t actions = arguments.options.actions;
  if (actions == 1 || actions > limits::actions)
    throw UsageError(fmt::format("--actions takes from 2 to {}", limits::actions));
  if (actions > 0 && !arguments.options.label.empty())
    throw UsageError("--actions is for data with no --label");
  if (!arguments.output.empty()) {
    check_output(arguments.output, data_files(arguments.data));
    // A sketch is edited by hand, so unlike a result it cannot be made again.
    if (!arguments.force && std::filesystem::is_regular_file(arguments.output))
      throw UserError(arguments.output, "this file exists; --force replaces it");
  }
  const Starter starter = starter_sketch(arguments.data, arguments.options);
  for (const std::string& note : starter.notes) fmt::print(stderr, "note: {}\n", note);
  deliver(arguments.output, starter.sketch);
}

}  // namespace

Command init_command() {
  auto arguments = std::make_shared<Arguments>();
  return {
      "init",
      "Write a starter sketch from the columns of some data",
      "pilot init drives.csv --label action -o sketch.pilot",
      {data_option(arguments->data),
       {"--label", "COL", "The column of recorded actions", &arguments->options.label},
       {"--observe", "COL", "Columns in which the action shows; guessed if there is no --label",
        &arguments->options.observe},
       {"--ignore", "COL", "Columns to leave out of the sketch", &arguments->options.ignore},
       {"--actions", "N", "How many actions there are with no --label (default: by held-out fit)",
        &arguments->options.actions},
       {"-o,--output", "FILE", "Write the sketch here, not to standard output", &arguments->output},
       {"--force", "", "Replace that file if it exists", &arguments->force}},
      [arguments] { run(*arguments); }};
}

}  // namespace pilot::cli
