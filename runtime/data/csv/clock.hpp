// Whether the frames of a table come at the pace that a policy was made for.
#pragma once

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot::csv {

// Throws UserError if all the data is off from `every`, and warns if only one file is.
void check_pace(const Model& model, const Table& table, const Warn& warn);

}  // namespace pilot::csv
