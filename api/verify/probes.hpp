// Frames on which an export is most likely to go wrong, made by editing short stretches of data.
#pragma once

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

struct Probes {
  Table table;  // each episode's name says what was edited
  // The distinct comparisons in the rules, and those that editing one column could bring to a tie.
  size_t comparisons = 0;
  size_t comparisons_reached = 0;
};

// Inputs exactly on each threshold and one double to either side; and each column missing, at each
// of its `missing` codes, zero and infinite. The data must have a frame.
Probes make_probes(const Model& model, const Table& data);

}  // namespace pilot
