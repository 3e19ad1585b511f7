// What the jobs' JSON has in common. A number that is not finite is written as null.
#pragma once

#include <nlohmann/json.hpp>

#include "api/jobs/job.hpp"
#include "runtime/metrics/clusters.hpp"
#include "synth/analysis/assessment.hpp"

namespace pilot::jobs {

Json to_json(const UserError& error);
Json to_json(const Fit& fit);
Json to_json(const Model& model, const Breakdown& result);

// As `--json` prints it.
std::string json_text(const Json& object);
Json pooled_json(const Pooled& figure);

}  // namespace pilot::jobs
