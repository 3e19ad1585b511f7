// A command and its options as plain data, from which come the parser and the help.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "api/jobs/job.hpp"

namespace pilot::cli {

struct Option {
  using Target = std::variant<bool*, std::string*, std::vector<std::string>*, size_t*,
                              std::optional<size_t>*, double*>;

  std::string names;  // "-o,--output", or "POLICY" for a positional argument
  std::string value;  // what the help calls its value, such as "FILE"; empty for a flag
  std::string help;
  Target target;  // holds the default
  bool required = false;
  std::vector<std::string> choices;
};

struct Command {
  std::string name;
  std::string summary;
  std::string example;
  std::vector<Option> options;
  // Owns what the options point to. A fault in the user's files is a UserError: exit status 1.
  std::function<void()> run;
};

// A wrong call that the parser cannot see: exit status 2.
using jobs::UsageError;

// Writes to standard error. What cannot be written there is no reason to stop.
void remark(std::string_view text);
// Writes "warning: …" to standard error.
void warn(const std::string& message);

// Writes to the file, whole or not at all, or to standard output if the path is empty.
void deliver(const std::string& path, std::string_view bytes);

std::optional<Recordings> if_any(const std::vector<std::string>& paths);

// Options that several commands share.
Option policy_option(std::string& path);
Option data_option(std::vector<std::string>& paths, bool required = true);
Option label_option(std::string& column);
Option json_option(bool& json);

// Fails unless each output that is named can be written, and is neither the program, a file that
// it uses, a data file nor another of the outputs. With `json`, standard output is taken.
void check_outputs(const std::vector<std::string>& outputs, const Model& model,
                   const std::vector<std::string>& data, bool json = false);

// All of them, in the order of the help.
std::vector<Command> commands();

Command init_command();
Command check_command();
Command fmt_command();
Command synth_command();
Command eval_command();
Command run_command();
Command explain_command();
Command report_command();
Command simulate_command();
Command export_command();

}  // namespace pilot::cli
