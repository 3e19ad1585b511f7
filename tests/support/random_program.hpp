// Seeded random policies and frames, for testing one back end against another.
#pragma once

#include <cstdint>
#include <string>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot::test {

// The text of a well-typed policy. Over many seeds it has every statement that a policy can hold,
// every built-in and every family, in mixed units.
std::string random_program(uint64_t seed);

// Frames for any model, with missing values, `missing` codes, infinities and many ties. Outputs
// stay where their families can produce them.
Table random_table(const Model& model, uint64_t seed, size_t episodes = 4, size_t longest = 60);

}  // namespace pilot::test
