#include "api/jobs/job.hpp"

namespace pilot::jobs {

Table table_for(const Model& model, const Recordings& data, LoadOptions options) {
  const auto* sheets = std::get_if<std::vector<Sheet>>(&data);
  if (sheets != nullptr && !sheets->empty() && sheets->front().bare)
    options.bare_labels = Sheet::bare_labels;
  return load(model, data, options);
}

Loaded load_for(Model model, const Recordings& data, const LoadOptions& options) {
  Table table = table_for(model, data, options);
  return {with_step(std::move(model), table), std::move(table)};
}

}  // namespace pilot::jobs
