// How `pilot simulate --figures` prints recorded against simulated durations.
#pragma once

#include "api/show/json.hpp"
#include "runtime/metrics/visits.hpp"

namespace pilot::jobs {

Json durations_json(const Model& policy, const Durations& durations);
std::string durations_text(const Model& policy, const Durations& durations);

}  // namespace pilot::jobs
