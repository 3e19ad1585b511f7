// What a frame's outputs and label say about its action, in the form that forward-backward takes.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

// Turns log-densities by action into ratios to the largest, and gives that largest. A label
// leaves only its own action. Where no action could have made the frame, it tells nothing.
inline double to_emission(std::span<double> row, int8_t label) {
  if (label != unlabelled) {
    const double own = std::exchange(row[static_cast<uint8_t>(label)], 0);
    std::ranges::fill(row, 0);
    row[static_cast<uint8_t>(label)] = 1;
    return std::isfinite(own) ? own : 0;
  }
  const double top = std::ranges::max(row);
  for (double& value : row) value = !std::isfinite(top) || value == top ? 1 : std::exp(value - top);
  return std::isfinite(top) ? top : 0;
}

inline int8_t label_at(const Table& table, size_t frame) {
  return table.labels.empty() ? unlabelled : table.labels[frame];
}

// Users run a policy by itself, but labels only ever show it the right previous action. So where
// labels are all there is to go by, its own belief is also held to them: these are the costs of a
// squared error in each action's probability. Missing a whole run costs `weight`. Empty if that
// does not apply.
std::vector<double> free_run_costs(const Model& model, const Table& table, double weight);

// The weight to go on with, given what a first policy costs at a weight of 1. That belief's errors
// are mostly luck where the rules predict poorly or the runs are few, and would buy false rules.
double free_run_weight(const Model& model, const Table& table, double cost);

}  // namespace pilot
