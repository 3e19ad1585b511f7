// Whether a sketch has more hidden actions than the outputs show.
#pragma once

#include <optional>
#include <string>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

// A note, if two of the policy's actions fit no better than one would by more than their
// description length. The policy was learned from the sketch, whose laws have only `?` holes.
std::optional<std::string> doubled_actions(const Model& sketch, const Model& policy,
                                           const Table& table);

}  // namespace pilot
