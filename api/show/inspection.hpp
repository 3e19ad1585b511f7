// How `pilot check` prints what the data holds.
#pragma once

#include "api/show/json.hpp"
#include "runtime/data/inspect.hpp"

namespace pilot::jobs {

Json inspection_json(const Model& model, const Table& table, const Inspection& found);
std::string inspection_text(const Model& model, const Table& table, const Inspection& found);

}  // namespace pilot::jobs
