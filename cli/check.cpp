#include "api/jobs/check.hpp"

#include "cli/show.hpp"

namespace pilot::cli {
namespace {

struct Arguments {
  std::string file;
  std::vector<std::string> data;
  jobs::CheckOptions options;
  bool json = false;
};

void run(const Arguments& arguments) {
  try {
    show(jobs::check(jobs::read_source(arguments.file), if_any(arguments.data), arguments.options,
                     warn),
         arguments.json);
  } catch (const UserError& error) {
    if (arguments.json) deliver("", jobs::json_text(jobs::to_json(error)));
    throw;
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
           label_option(arguments->options.label),
           {"--base-sketches", "",
            "List and count the unit-correct predicates that a search starts from",
            &arguments->options.base_sketches},
           json_option(arguments->json)},
          [arguments] { run(*arguments); }};
}

}  // namespace pilot::cli
