// The figures by horizon as the columns of a table, for the terminal and for the report.
#pragma once

#include "runtime/metrics/horizon.hpp"

namespace pilot {

// The error between two texts' codes means nothing.
bool has_error(const Model& policy, size_t drawn);

struct HorizonCell {
  std::string title;  // of its column
  std::string value;
  std::string interval;  // "1.2 to 1.5"; empty if there is none
  bool differs = false;  // the interval of its difference from the policy's leaves out 0
};

// One predictor's row. The point's two outputs show as one error.
std::vector<HorizonCell> horizon_cells(const Model& policy, const HorizonScores& scores);

std::string horizon_name(const Horizon& horizon);

}  // namespace pilot
