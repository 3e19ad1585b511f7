// How many hidden actions a recording shows.
#pragma once

#include "synth/starter/ladder.hpp"

namespace pilot::starter {

// Adds actions for as long as they predict held-out frames better. The table is loaded for those
// sketches.
size_t count_actions(const SketchFor& sketch, const Table& whole);

}  // namespace pilot::starter
