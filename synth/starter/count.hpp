// How many hidden actions a recording shows.
#pragma once

#include <functional>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot::starter {

// Adds actions for as long as they predict held-out frames better. `sketch` gives one with that
// many actions and `observe … ~ ??`, for which the table is loaded.
size_t count_actions(const std::function<Program(size_t)>& sketch, const Table& table);

}  // namespace pilot::starter
