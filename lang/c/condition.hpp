// Finds `and`, `or`, `not`, `soft`, `chance` and `hazard` again in a lowered condition, so that a
// rule in C reads as its source does, and a soft comparison costs one exponential instead of two.
#pragma once

#include <vector>

#include "lang/ir/graph.hpp"

namespace pilot::c {

// A call of a helper: on other conditions, or on nodes.
struct Condition {
  const char* helper = "odds";
  std::vector<Condition> parts;
  std::vector<NodeId> arguments;
};

// `flags` is flag_nodes(graph). What has none of those forms stays a pair of probabilities.
Condition recognize(const Graph& graph, const std::vector<bool>& flags, Truth truth);

void add_roots(const Condition& condition, std::vector<NodeId>& roots);

}  // namespace pilot::c
