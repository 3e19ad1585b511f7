// One HTML page about a policy on some data, and its figures.
#pragma once

#include <optional>

#include "api/jobs/job.hpp"
#include "api/report/page.hpp"

namespace pilot::jobs {

struct ReportOptions {
  std::string label;
  std::optional<Recordings> train;  // what the baselines are fitted on, if not on the data
  std::string scene;                // a PNG or JPEG file, to lie under the point
};

using Reported = Report;

Reported report(Model policy, const Recordings& data, const ReportOptions& options,
                const Warn& warn);

}  // namespace pilot::jobs
