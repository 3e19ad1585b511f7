// What each rule leans on: the quantities that it compares, or that its rate varies with.
#pragma once

#include "synth/analysis/explanation.hpp"

namespace pilot {

struct Quantity {
  Measure measure;
  std::string unit;
  Series thresholds;  // none for a factor of a rate
  bool flag = false;  // a test for equality, which is 1 where it holds
};

struct Quantities {
  Quantities(const Model& policy, const Explanation& seen);

  // The policy with a name for each factor's quantity. The measures are nodes of its graph.
  Model model;
  std::vector<std::vector<Quantity>> by_rule;  // as Explanation::rules
};

// The places in Explanation::rules, those that fired most first.
std::vector<size_t> busiest_rules(const Explanation& seen);

}  // namespace pilot
