// What each rule of a policy does on some data, or why one frame went as it did.
#pragma once

#include <memory>
#include <optional>
#include <variant>

#include "api/jobs/job.hpp"
#include "synth/analysis/moment.hpp"

namespace pilot::jobs {

struct ExplainOptions {
  std::string label;
  std::optional<size_t> frame;  // from 0, through all the data
  std::string episode;          // or within this one
};

struct Explained {
  std::unique_ptr<const Loaded> loaded;  // a moment points into its model
  std::variant<Explanation, Moment> found;
  size_t frame = 0;  // of the moment, as the table counts
};

Explained explain(const Model& policy, const Recordings& data, const ExplainOptions& options,
                  const Warn& warn);

Json to_json(const Explained& explained);
std::string to_text(const Explained& explained);

}  // namespace pilot::jobs
