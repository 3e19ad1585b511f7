// How well the data pins down each of a policy's numbers.
#pragma once

#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

// 95 %, from the curvature of the likelihood with all the other numbers free to follow; for a
// threshold that splits the data cleanly, from the likelihood itself. An end is infinite where the
// data sets no bound.
struct Interval {
  double value = 0;
  double low = 0;
  double high = 0;
};

// For each parameter of a sketch whose holes all have a start, as reopen() makes them.
std::vector<Interval> intervals(const Model& reopened, const Table& table);

}  // namespace pilot
