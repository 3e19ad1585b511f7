// Analytic derivatives, taken on the graph by reverse accumulation.
#pragma once

#include <map>
#include <span>

#include "lang/ir/graph.hpp"

namespace pilot {

struct Weighted {
  NodeId value = 0;
  NodeId weight = 0;  // taken as constant
};

enum class Inputs {
  Finite,
  // A value may be missing or infinite where it does not count, as in a branch not taken.
  Any,
};

// For each parameter that matters, by its index: the frame's derivative of Σ weight · value.
std::map<size_t, NodeId> gradient(Graph& graph, std::span<const Weighted> sum, Inputs inputs);

}  // namespace pilot
