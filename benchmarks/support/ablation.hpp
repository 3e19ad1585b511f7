// Turns off one part of the engine, to show what it earns.
#pragma once

#include <string>

#include "synth/settings.hpp"

namespace pilot::bench {

// `part` is a mutation's name, "cache", "jit" or empty. Throws UserError for any other.
Settings settings_without(const std::string& part);

}  // namespace pilot::bench
