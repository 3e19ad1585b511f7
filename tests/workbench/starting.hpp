// Runs `init` on a text, for the tests of what it makes of columns.
#pragma once

#include <fmt/core.h>

#include <algorithm>

#include "runtime/data/load.hpp"
#include "synth/starter/starter.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {

inline std::string csv_of(const std::string& header, int rows, auto row) {
  std::string text = header + "\n";
  for (int i = 0; i < rows; ++i) text += row(i) + "\n";
  return text;
}

struct Started {
  Starter starter;
  Model model;
  Table table;

  std::string features() const {
    std::string text;
    for (const Expr& feature : model.features)
      text += feature.is_call("dwell") ? "" : print(feature) + ";";
    return text;
  }
  bool has(const std::string& line) const { return contains(starter.sketch, "\n" + line); }
  bool says(const std::string& part) const {
    return std::ranges::any_of(starter.notes,
                               [&](const auto& note) { return contains(note, part); });
  }
};

// Whatever else a test asks, the sketch must compile and fit its data.
inline Started start(const std::string& csv, const StarterOptions& options = {}) {
  const Scratch folder;
  const std::vector paths{folder.write("data.csv", csv)};
  Started result{starter_sketch(paths, options)};
  INFO(result.starter.sketch);
  result.model = compile(parse(result.starter.sketch));
  result.table = load(result.model, paths);
  return result;
}

inline const char* side(int i) { return i / 7 % 2 == 0 ? "left" : "right"; }

}  // namespace pilot::test
