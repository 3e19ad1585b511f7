// The Fisher information of each family, as a sum of squares.
#pragma once

#include <vector>

#include "lang/ir/model.hpp"
#include "lang/ir/term.hpp"

namespace pilot {

// A function of a law's arguments, about which a frame tells independently of the others.
struct LawAxis {
  Term value;
  Term information;
};

// Good to some per cent, which only slows a fit that much.
std::vector<LawAxis> axes_of(Graph& graph, const Output& output, const Observation& law);

}  // namespace pilot
