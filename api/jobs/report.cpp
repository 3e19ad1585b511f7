#include "api/jobs/report.hpp"

#include "api/report/page.hpp"
#include "runtime/simulate/scene.hpp"

namespace pilot::jobs {

Reported report(Model policy, const Recordings& data, const ReportOptions& options,
                const Warn& warn) {
  read_object_columns(policy);
  const auto [model, table] =
      load_for(std::move(policy), data, {.label = options.label, .warn = warn});
  return {report_page(model, table, warn)};
}

}  // namespace pilot::jobs
