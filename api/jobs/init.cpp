#include "api/jobs/init.hpp"

#include <fmt/core.h>

#include "lang/syntax/limits.hpp"

namespace pilot::jobs {

Starter init(const Recordings& data, const StarterOptions& options) {
  if (options.actions == 1 || options.actions > limits::actions)
    throw UsageError(fmt::format("--actions takes from 2 to {}", limits::actions));
  if (options.actions > 0 && !options.label.empty())
    throw UsageError("--actions is for data with no --label");
  return starter_sketch(data, options);
}

}  // namespace pilot::jobs
