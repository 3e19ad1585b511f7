// Names each of a policy's numbers, and gives it its interval.
#pragma once

#include "synth/analysis/explanation.hpp"

namespace pilot {

// Adds them to the rules and actions, whose counts must be there. Throws UserError if the numbers
// cannot be reopened.
void add_estimates(const Model& policy, const Table& table, Explanation& result);

}  // namespace pilot
