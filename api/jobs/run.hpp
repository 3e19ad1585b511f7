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

// Reads standard input, and gives `write` the CSV of each row as soon as that has arrived. A mode
// that looks ahead, or a policy that takes its windows' frames from the data, waits for the end.
void run_live(const Model& policy, const RunOptions& options, const Warn& warn,
              const std::function<void(std::string_view)>& write);

}  // namespace pilot::jobs
