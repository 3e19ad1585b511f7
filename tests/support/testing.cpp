#include "tests/support/testing.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstdlib>
#include <fstream>

#include "lang/syntax/files.hpp"

namespace pilot::test {

namespace fs = std::filesystem;

Scratch::Scratch() {
  std::string pattern = (fs::temp_directory_path() / "pilot-test-XXXXXX").string();
  REQUIRE(mkdtemp(pattern.data()) != nullptr);
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& text) const {
  fs::create_directories((folder_ / name).parent_path());
  std::ofstream(path(name), std::ios::binary) << text;
  return path(name);
}

std::string Scratch::read(const std::string& name) const {
  return read_file(path(name), 1U << 30U);
}

Outcome shell(const Scratch& folder, const std::string& command) {
  const Scratch streams;
  const std::string line =
      fmt::format("cd '{}' && PATH='{}':\"$PATH\" && ({}\n) >'{}' 2>'{}' </dev/null", folder.path(),
                  PILOT_BINARY_DIR, command, streams.path("out"), streams.path("err"));
  const int status = std::system(line.c_str());
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, streams.read("out"), streams.read("err")};
}

std::string source_path(const std::string& name) {
  return (fs::path(PILOT_SOURCE_DIR) / name).string();
}

std::string task_path(const std::string& name) {
  const fs::path tasks = fs::path(PILOT_SOURCE_DIR).parent_path() / "shared" / "tasks";
  if (fs::exists(tasks)) return (tasks / name).string();
  WARN("skipped: the real tasks are not in ../shared/tasks");
  return {};
}

Table table_of(std::vector<Series> columns) {
  Table table;
  table.episodes.push_back({"0", "<memory>", 0, columns.front().size()});
  table.columns = std::move(columns);
  return table;
}

std::string compile_error(const std::string& text) {
  try {
    compile(parse(text));
  } catch (const UserError& error) {
    return error.what();
  }
  return {};
}

}  // namespace pilot::test
