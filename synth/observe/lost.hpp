// A tracker that loses its target may write a code for the position, such as 1e8 or 0,0. A step to
// or from that is no step, so the policy declares the code missing.
#pragma once

#include <string>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

// For the inputs whose changes an output is computed from. Adds a note for each code.
Model without_lost_samples(Model sketch, const Table& table, std::vector<std::string>& notes);

}  // namespace pilot
