// Loading text as a file, for the reader's tests.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/data/load.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {

inline const double none = std::nan("");

using Files = std::vector<std::pair<std::string, std::string>>;

struct Loaded {
  Model model;
  Table table;
  std::string error;  // with the folder cut from the start
  std::vector<std::string> warnings;

  const Series& operator[](const std::string& name) const {
    INFO(error);
    REQUIRE(error.empty());
    const auto column = std::ranges::find(model.columns, name, &Column::name);
    REQUIRE(column != model.columns.end());
    return table.columns[column - model.columns.begin()];
  }
};

inline Loaded load_files(const std::string& program, const Files& files, LoadOptions options = {}) {
  const Scratch folder;
  std::vector<std::string> paths;
  for (const auto& [name, text] : files) paths.push_back(folder.write(name, text));
  Loaded loaded{
      compile(parse(program.starts_with("actions") ? program : "actions A, B\n" + program))};
  // With no rule, the program stands for one that needs all its inputs.
  for (Column& column : loaded.model.columns) column.spare &= !loaded.model.rules.empty();
  options.warn = [&](const std::string& warning) { loaded.warnings.push_back(warning); };
  try {
    loaded.table = load(loaded.model, paths, options);
  } catch (const UserError& error) {
    loaded.error = error.what();
    if (loaded.error.starts_with(folder.path())) loaded.error.erase(0, folder.path().size());
  }
  return loaded;
}

// A program with no `actions` gets A and B.
inline Loaded load_text(const std::string& program, const std::string& text,
                        LoadOptions options = {}) {
  return load_files(program, {{"d.csv", text}}, std::move(options));
}

inline bool same(const Series& a, const Series& b) {
  return std::ranges::equal(
      a, b, [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); });
}

// The error starts with the place, such as "d.csv:3:2", and holds the cause.
inline void check_error(const Loaded& loaded, const std::string& place, const std::string& cause) {
  INFO(loaded.error);
  CHECK(loaded.error.starts_with(place + ": error: "));
  CHECK(contains(loaded.error, cause));
}

}  // namespace pilot::test
