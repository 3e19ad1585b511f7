// One HTML page about a policy on some data.
#pragma once

#include "api/jobs/job.hpp"

namespace pilot::jobs {

struct ReportOptions {
  std::string label;
};

struct Reported {
  std::string html;
};

Reported report(Model policy, const Recordings& data, const ReportOptions& options,
                const Warn& warn);

}  // namespace pilot::jobs
