// The graph works out certain conditions by arithmetic on 0 and 1. This finds the logic in that
// arithmetic, so that C can spell it with &&, || and !.
#pragma once

#include <vector>

#include "lang/ir/model.hpp"

namespace pilot::c {

// Rewrites a policy so that `and` is Mul, `or` is Max and `not` is 1 - x wherever all is certain,
// and drops the checks that cannot fail. Its rules lose their comparisons and skeletons. Gives each
// old node's new place.
std::vector<NodeId> simplify_logic(Model& model);

// For each node: whether it is a comparison, a test, or such logic over them.
std::vector<bool> flag_nodes(const Graph& graph);

inline bool is_comparison(Op op) { return op >= Op::Less && op <= Op::NotEqual; }

}  // namespace pilot::c
