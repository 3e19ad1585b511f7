// How `pilot simulate --figures` prints recorded against simulated durations.
#pragma once

#include "cli/json.hpp"
#include "runtime/metrics/visits.hpp"

namespace pilot::cli {

Json durations_json(const Model& policy, const Durations& durations);
std::string durations_text(const Model& policy, const Durations& durations);

}  // namespace pilot::cli
