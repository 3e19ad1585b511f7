// From a caller's columns in memory to the table that a model needs.
#pragma once

#include "pilot/pilot.hpp"
#include "runtime/data/load.hpp"

namespace pilot {

// Throws UserError, naming the recording, the frame and the cause.
Table load(const Model& model, const std::vector<Recording>& recordings,
           const LoadOptions& options);

}  // namespace pilot
