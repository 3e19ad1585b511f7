// Columns that only tell the time or count the rows.
#pragma once

#include "synth/starter/field.hpp"

namespace pilot::starter {

// Dates, or a name that can mean nothing else.
bool is_surely_time(const Field& field);

// What may be the clock, by its name or the size of its numbers. The likeliest comes first.
Fields likely_clocks(const Fields& fields);
// A column of any name that goes on evenly from row to row, and is no counter; or null.
Field* nameless_clock(const Fields& fields, const Order& order);

// Empty if neither the header nor the values show it.
std::string clock_unit(const Field& clock);

// `clock` may be null.
bool is_timestamp(const Field& field, const Order& order, const Field* clock);
bool is_counter(const Field& field, const Order& order);

}  // namespace pilot::starter
