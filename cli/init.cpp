#include <filesystem>

#include "api/jobs/init.hpp"
#include "cli/command.hpp"
#include "lang/syntax/files.hpp"

namespace pilot::cli {
namespace {

struct Arguments {
  std::vector<std::string> data;
  StarterOptions options;
  std::string output;
  bool force = false;
};

void run(const Arguments& arguments) {
  if (!arguments.output.empty() && !is_stream(arguments.output)) {
    check_output(arguments.output, data_files(arguments.data));
    // A sketch is edited by hand, so unlike a result it cannot be made again.
    if (!arguments.force && std::filesystem::is_regular_file(arguments.output))
      throw UserError(arguments.output, "this file exists; --force replaces it");
  }
  const Starter starter = jobs::init(arguments.data, arguments.options);
  for (const std::string& note : starter.notes) remark("note: " + note + "\n");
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
       {"--episode", "COL", "Columns that together name an episode", &arguments->options.episode},
       {"--group", "COL", "The column that says whose each episode is", &arguments->options.group},
       {"--time", "COL", "The clock", &arguments->options.time},
       {"--actions", "N", "How many actions there are with no --label (default: by held-out fit)",
        &arguments->options.actions},
       {"-o,--output", "FILE", "Write the sketch here, not to standard output", &arguments->output},
       {"--force", "", "Replace that file if it exists", &arguments->force}},
      [arguments] { run(*arguments); }};
}

}  // namespace pilot::cli
