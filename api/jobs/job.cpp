#include "api/jobs/job.hpp"

namespace pilot::jobs {

Table table_for(const Model& model, const Recordings& data, const LoadOptions& options) {
  return load(model, data, options);
}

Loaded load_for(Model model, const Recordings& data, const LoadOptions& options) {
  Table table = table_for(model, data, options);
  return {with_step(std::move(model), table), std::move(table)};
}

}  // namespace pilot::jobs
