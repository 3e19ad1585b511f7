// What a policy has to beat. Each keeps the policy's declarations and observation model.
#pragma once

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

// No rules at all.
Model always_stay(const Model& policy);

// One fitted chance for each pair of actions. Its rules are for scoring and simulating: no
// statement of the program stands for them.
Model constant_rates(const Model& policy, const Table& table);

struct Baseline {
  std::string name;
  Model model;
};

// Both of them.
std::vector<Baseline> baselines_of(const Model& policy, const Table& table);

}  // namespace pilot
