#include "api/jobs/fmt.hpp"

#include "cli/command.hpp"

namespace pilot::cli {
namespace {

struct Arguments {
  std::vector<std::string> files;
  bool write = false;
  bool check = false;
};

void run(const Arguments& arguments) {
  if (arguments.write && arguments.check)
    throw UsageError("--write and --check exclude each other");
  for (const std::string& file : arguments.files) {
    const auto [text, changed] = jobs::format(parse_file(file));
    if (!arguments.write && !arguments.check) {
      deliver("", text);
    } else if (changed) {
      if (arguments.check) throw UserError(file, "not formatted; `pilot fmt --write` does it");
      deliver(file, text);
    }
  }
}

}  // namespace

Command fmt_command() {
  auto arguments = std::make_shared<Arguments>();
  return {"fmt",
          "Lay out .pilot files in the standard way, keeping their comments",
          "pilot fmt --write sketch.pilot",
          {{"FILE", "", "Sketches or policies", &arguments->files, true},
           {"-w,--write", "", "Rewrite the files, instead of printing them", &arguments->write},
           {"--check", "", "Only fail if a file would change", &arguments->check}},
          [arguments] { run(*arguments); }};
}

}  // namespace pilot::cli
