// A starter sketch for some data.
#pragma once

#include "api/jobs/job.hpp"
#include "synth/starter/starter.hpp"

namespace pilot::jobs {

Starter init(const Recordings& data, const StarterOptions& options);

}  // namespace pilot::jobs
