// The tables that the command line writes as CSV, as columns in memory.
#pragma once

#include <optional>

#include "api/jobs/run.hpp"
#include "api/jobs/simulate.hpp"

namespace pilot::jobs {

struct NamedCells {
  std::string name;
  Series numbers;
  // Whole numbers or, if there are levels, positions in them, where -1 is missing.
  std::vector<int32_t> codes;
  std::optional<std::vector<std::string>> levels;
};

// A row for each row of the data, in its order.
std::vector<NamedCells> to_columns(Run run);
std::vector<NamedCells> to_columns(Simulated simulated);

}  // namespace pilot::jobs
