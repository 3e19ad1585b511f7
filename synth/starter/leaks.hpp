// Columns that were made from the labels, and would give them away.
#pragma once

#include "synth/starter/field.hpp"

namespace pilot::starter {

// How the column gives the labels away, to follow "as"; empty if it does not.
std::string how_it_leaks(const Field& field, const Field& label, const Order& order);

}  // namespace pilot::starter
