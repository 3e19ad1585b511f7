// What `pilot run` writes: a policy's belief on every frame, as CSV.
#pragma once

#include <string>
#include <string_view>

#include "runtime/infer/replay.hpp"

namespace pilot {

// A CSV cell that reads back as this text, and that a spreadsheet does not take for a formula.
std::string csv_cell(std::string_view text);

// episode,frame,action,p_<ACTION>…,rule. The rule is the one that led to the frame's action from
// the action of the frame before, and is empty where no rule fired.
std::string decisions_csv(const Model& model, const Table& table, Mode mode);

}  // namespace pilot
