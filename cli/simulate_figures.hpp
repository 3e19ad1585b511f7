// What `pilot simulate --figures` prints.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "runtime/simulate/simulate.hpp"

namespace pilot::cli {

struct FigureOptions {
  std::vector<std::string> train;  // what the baselines are fitted on; if empty, the stretches
  size_t rollouts = 0;
  uint64_t seed = 0;
  bool json = false;
};

void print_figures(const Model& policy, Table table, std::span<const Stretch> stretches,
                   const FigureOptions& options);

}  // namespace pilot::cli
