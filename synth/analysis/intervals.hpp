// What the data supports for each of a policy's numbers. docs/figures.md says how it is found.
#pragma once

#include <cmath>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

// 95 %, around the data's optimum. An end is infinite where the data sets no bound.
struct Interval {
  double value = 0;  // the policy's
  double low = 0;
  double high = 0;
  double best = NAN;  // the optimum, if there is just one

  bool excludes_value() const { return value < low || value > high; }
};

// The data that intervals rest on.
struct SampleSize {
  size_t frames = 0;
  size_t groups = 0;
};

struct Intervals {
  std::vector<Interval> by_parameter;
  SampleSize sample;
};

// For a sketch whose holes all have a start, as reopen() makes them.
Intervals intervals(const Model& reopened, const Table& table);

}  // namespace pilot
