// Parses the command line and turns each kind of failure into its exit status.
#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <CLI/CLI.hpp>

#include "cli/manual.hpp"
#include "lang/syntax/diagnostic.hpp"

namespace pilot::cli {
namespace {

// CLI11 takes `[a]` for a list. So a word that ends in `]` goes through it with this after it,
// which no argument can hold.
constexpr char shield = '\0';

std::vector<std::string> shielded_backwards(int argc, char** argv) {
  std::vector<std::string> words;
  for (int i = argc - 1; i > 0; --i) {
    if (words.emplace_back(argv[i]).ends_with(']')) words.back() += shield;
  }
  return words;
}

// CLI11 reads `0100` as octal, and `0x10` as hexadecimal.
std::string as_decimal(std::string& text) {
  if (text.empty() || text.find_first_not_of("0123456789") != std::string::npos)
    return "expected a whole number, 0 or more";
  text.erase(0, std::min(text.find_first_not_of('0'), text.size() - 1));
  return {};
}

// Or else the next file to be opened would take a closed one's place, and get what is meant for it.
// Each is opened the wrong way round, so that using it still fails.
void hold_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void add_option(CLI::App& parser, const Option& option) {
  const auto add = [&]<class Value>(Value* target) {
    if constexpr (std::is_same_v<Value, bool>) {
      parser.add_flag(option.names, *target, option.help);
    } else {
      CLI::Option* added = parser.add_option(option.names, *target, option.help);
      added->type_name(option.value)->required(option.required);
      if (!option.choices.empty()) added->check(CLI::IsMember(option.choices));
      added->transform([](const std::string& text) { return text.substr(0, text.find(shield)); });
      if constexpr (std::is_same_v<Value, size_t> || std::is_same_v<Value, std::optional<size_t>>) {
        added->transform(CLI::Validator(as_decimal, ""));
      } else if constexpr (std::is_same_v<Value, double>) {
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
    app.parse(shielded_backwards(argc, argv));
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
  remark(app.help());
  return 2;
}

}  // namespace
}  // namespace pilot::cli

int main(int argc, char** argv) {
  pilot::cli::hold_standard_streams();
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
