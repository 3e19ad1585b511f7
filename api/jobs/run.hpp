// A policy's action, its probabilities and the deciding rule on every frame.
#pragma once

#include "api/jobs/job.hpp"
#include "runtime/infer/decisions.hpp"

namespace pilot::jobs {

struct RunOptions {
  Mode mode = Mode::Filter;
};

// By its name on the command line. Throws UsageError.
Mode mode_named(const std::string& name);

struct Run {
  Model policy;
  Table table;
  Decided decided;
};

Run run(const Model& policy, const Recordings& data, const RunOptions& options, const Warn& warn);

}  // namespace pilot::jobs
