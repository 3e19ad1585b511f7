#include "api/jobs/report.hpp"

#include <filesystem>

#include "api/report/heat_map.hpp"
#include "api/report/study.hpp"

namespace pilot::jobs {

Reported report(Model policy, const Recordings& data, const ReportOptions& options,
                const Warn& warn) {
  const std::optional<Backdrop> backdrop = backdrop_for(policy, options.scene);
  read_object_columns(policy);
  const auto [model, table] =
      load_for(std::move(policy), data, {.label = options.label, .warn = warn});
  std::optional<Table> training;
  if (options.train) {
    training =
        table_for(model, *options.train, {.label = options.label, .groups = false, .warn = warn});
  }
  const Study study(
      model, table,
      {.training = training ? &*training : nullptr, .backdrop = backdrop ? &*backdrop : nullptr});
  for (const std::string& warning : study.figures().warnings) warn(warning);
  return report_of(study, std::filesystem::path(model.program.source->path).filename());
}

}  // namespace pilot::jobs
