// Whether a column is fit for rules to read, and as what.
#pragma once

#include "synth/starter/field.hpp"

namespace pilot::starter {

// These give a reason to follow "left out, as", or nothing. `clock` may be null.
std::string why_unreadable(const Field& field);
std::string why_misleading(const Field& field, const Order& order, const Field* clock);

// Whether its numbers stand for categories.
bool holds_codes(const Field& field, const Order& order);

}  // namespace pilot::starter
