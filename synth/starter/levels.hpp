// Whether a column moves among a few levels, as an output does when the action changes.
#pragma once

#include "synth/starter/field.hpp"

namespace pilot::starter {

// Near 1 for a column that stays at a level and then jumps; near 0 for noise or a smooth curve.
double steppiness(const Series& values, const Order& order);

}  // namespace pilot::starter
