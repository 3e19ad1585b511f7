// The numbers that a logger writes where it has no sample.
#pragma once

#include "synth/starter/field.hpp"

namespace pilot::starter {

// Finds the column's codes, such as -999 or 1e8, and makes their cells missing.
void mark_lost_codes(Field& field);

// The points, such as `gaze_x` and `gaze_y`, that jump to 0,0 when they are lost. Those cells
// become missing.
std::vector<std::pair<Field*, Field*>> mark_lost_points(const Fields& fields, const Order& order);

// Makes a stuck 0 a code too, if it lies far from all else in the column and is not common.
void mark_lost_zero(Field& field);

}  // namespace pilot::starter
