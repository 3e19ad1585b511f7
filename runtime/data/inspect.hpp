// What loaded data looks like, for a person to judge: ranges, steps, and values that are no
// measurements.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

// NaN where there is nothing.
struct Extent {
  double least = missing_value;
  double median = missing_value;
  double greatest = missing_value;
};

struct ColumnFacts {
  size_t column = 0;
  size_t missing = 0;            // rows, by the program's `missing` too
  double least = missing_value;  // of a column of numbers
  double greatest = missing_value;
  std::vector<size_t> texts;  // by code: the rows that hold it
};

// A value that is far from all others of its column, or a 0 that two columns jump to together.
struct WildValue {
  size_t column = 0;
  std::optional<size_t> partner;
  double value = 0;
  size_t frame = 0;  // the first
  size_t rows = 0;
};

struct Inspection {
  std::vector<ColumnFacts> columns;  // those that were loaded
  size_t unlabelled = 0;             // rows
  Extent episode_frames;
  Extent steps;  // within episodes, gaps aside
  std::vector<WildValue> wild;
};

Inspection inspect(const Model& model, const Table& table);

// Among these columns of numbers. What the program takes as missing is not wild.
std::vector<WildValue> wild_values(const Model& model, const Table& table,
                                   std::span<const size_t> columns);

// Such as "`x` and `y` are both 0 in 12 rows, first at d.csv:7".
std::string describe(const Model& model, const Table& table, const WildValue& wild);
// The `missing` that would declare it: a statement for a pair, or else the clause.
std::string declaration(const Model& model, const WildValue& wild);

}  // namespace pilot
