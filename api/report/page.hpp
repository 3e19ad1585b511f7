// One HTML page about a policy on some data. It loads nothing, and stays under 5 MB.
#pragma once

#include <string>

#include "lang/ir/model.hpp"
#include "lang/syntax/diagnostic.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

std::string report_page(const Model& policy, const Table& table, const Warn& warn);

}  // namespace pilot
