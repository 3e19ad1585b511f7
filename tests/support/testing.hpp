// Catch2, in version 2 or 3, and what most tests need.
#pragma once

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
using Catch::Approx;
#else
#include <catch2/catch.hpp>
#endif

#include <filesystem>
#include <string>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot::test {

// A fresh folder that is removed afterwards.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::string path(const std::string& name = {}) const { return (folder_ / name).string(); }
  // Gives the path.
  std::string write(const std::string& name, const std::string& text) const;
  std::string read(const std::string& name) const;

 private:
  std::filesystem::path folder_;
};

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

// Runs a shell command in the folder, with the built `pilot` on the PATH.
Outcome shell(const Scratch& folder, const std::string& command);

// A path in the source tree.
std::string source_path(const std::string& name);

// A path among the real tasks beside the checkout. If they are absent: empty, and says it skips.
std::string task_path(const std::string& name);

// One episode with these columns.
Table table_of(std::vector<Series> columns);

// The message of the UserError that compiling the text throws, or nothing.
std::string compile_error(const std::string& text);

inline bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

}  // namespace pilot::test
