// Turns off one part of the engine, to show what it earns.
#pragma once

#include <string>

#include "synth/settings.hpp"

namespace pilot::bench {

// The word is what to turn off: a mutation's name, "cache" or "jit". Or it sets one of
// Tuning's numbers, as in "patience=0", or is how labels are read: "modes" or "switches". False for
// any other word.
bool change(Settings& settings, const std::string& word);

}  // namespace pilot::bench
