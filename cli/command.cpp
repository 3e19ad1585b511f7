#include "cli/command.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <system_error>

#include "lang/syntax/files.hpp"
#include "runtime/data/load.hpp"

namespace pilot::cli {

// Whoever has stopped reading the remarks may still want the result.
void remark(std::string_view text) {
  const auto before = std::signal(SIGPIPE, SIG_IGN);
  std::fwrite(text.data(), 1, text.size(), stderr);
  std::signal(SIGPIPE, before);
}

void warn(const std::string& message) { remark("warning: " + message + "\n"); }

void deliver(const std::string& path, std::string_view bytes) {
  if (!path.empty()) {
    write_file(path, bytes);
  } else if (std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size() ||
             std::fflush(stdout) != 0) {
    throw UserError("cannot write to standard output: " + std::generic_category().message(errno));
  }
}

std::optional<Recordings> if_any(const std::vector<std::string>& paths) {
  if (paths.empty()) return std::nullopt;
  return paths;
}

Option policy_option(std::string& path) {
  return {"POLICY", "", "A .pilot file with no holes", &path, true};
}

Option data_option(std::vector<std::string>& paths, bool required) {
  return {"DATA", "", "CSV files, folders of them, or - for standard input", &paths, required};
}

Option label_option(std::string& column) {
  return {"--label", "COL", "The column of recorded actions, in place of the program's", &column};
}

Option json_option(bool& json) { return {"--json", "", "Print one JSON object", &json}; }

void check_outputs(const std::vector<std::string>& outputs, const Model& model,
                   const std::vector<std::string>& data, bool json) {
  if (std::ranges::count(outputs, "-") + (json ? 1 : 0) > 1)
    throw UsageError("only one thing can go to standard output: one `-`, or --json");
  std::vector<std::string> taken = data_files(data);
  for (const auto& source : model.sources) taken.push_back(source->path);
  for (const std::string& output : outputs) {
    if (output.empty()) continue;
    check_output(output, taken);
    taken.push_back(output);
  }
}

std::vector<Command> commands() {
  return {init_command(),     check_command(), fmt_command(),     synth_command(),
          eval_command(),     run_command(),   explain_command(), report_command(),
          simulate_command(), export_command()};
}

}  // namespace pilot::cli
