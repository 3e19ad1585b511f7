// Parses the command line and turns each kind of failure into its exit status.
#include <fmt/core.h>

#include <CLI/CLI.hpp>

#include "cli/manual.hpp"
#include "lang/syntax/diagnostic.hpp"

namespace pilot::cli {
namespace {

void add_option(CLI::App& parser, const Option& option) {
  const auto add = [&]<class Value>(Value* target) {
    if constexpr (std::is_same_v<Value, bool>) {
      parser.add_flag(option.names, *target, option.help);
    } else {
      CLI::Option* added = parser.add_option(option.names, *target, option.help);
      added->type_name(option.value)->required(option.required);
      if (!option.choices.empty()) added->check(CLI::IsMember(option.choices));
      if constexpr (std::is_arithmetic_v<Value> || std::is_same_v<Value, std::optional<size_t>>) {
        added->check([](const std::string& text) {
          return std::strtod(text.c_str(), nullptr) >= 0 ? "" : "expected a number, 0 or more";
        });
      }
    }
  };
  std::visit(add, option.target);
}

int run(int argc, char** argv) {
  CLI::App app("Learns readable probabilistic policies from demonstrations.", "pilot");
  app.set_version_flag("--version", "pilot " PILOT_VERSION);
  app.footer("Start with `pilot init DATA`. `pilot COMMAND --help` tells more.");
  std::string generate;
  add_option(app, {"--generate", "WHAT", "Print the man page, or a shell's completion script",
                   &generate, false, manual_kinds});
  app.require_subcommand(0, 1);
  const std::vector<Command> all = commands();
  for (const Command& command : all) {
    CLI::App* parser = app.add_subcommand(command.name, command.summary);
    parser->footer("Example:\n  " + command.example);
    for (const Option& option : command.options) add_option(*parser, option);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    if (!app.get_subcommands().empty() || argc < 2 || argv[1][0] == '-')
      throw UsageError(error.what());
    std::vector<std::string> names(all.size());
    std::ranges::transform(all, names.begin(), &Command::name);
    throw UsageError(fmt::format("unknown command `{}`{}", argv[1], suggestion(argv[1], names)));
  }
  for (const Command& command : all) {
    if (!app.got_subcommand(command.name)) continue;
    command.run();
    return 0;
  }
  if (!generate.empty()) {
    deliver("", manual(generate, all));
    return 0;
  }
  fmt::print(stderr, "{}", app.help());
  return 2;
}

}  // namespace
}  // namespace pilot::cli

int main(int argc, char** argv) {
  try {
    return pilot::cli::run(argc, argv);
  } catch (const pilot::cli::UsageError& error) {
    std::fprintf(stderr, "error: %s\nRun with --help for more.\n", error.what());
    return 2;
  } catch (const pilot::UserError& error) {
    std::fprintf(stderr, "%s\n", error.what());
  } catch (const std::bad_alloc&) {
    std::fputs("error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "internal error, which is a fault in pilot: %s\n", error.what());
  }
  return 1;
}
