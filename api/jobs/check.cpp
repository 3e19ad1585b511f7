#include "api/jobs/check.hpp"

#include "lang/check/diagnose.hpp"
#include "runtime/infer/replay.hpp"
#include "synth/features/sketches.hpp"

namespace pilot::jobs {
namespace {

// What is left of a faulty program may misread a cell, but it does need its columns.
void add_absent_columns(const Model& rest, const Recordings& data, const CheckOptions& options,
                        std::vector<Diagnostic>& faults) {
  try {
    table_for(rest, data, {.label = options.label});
  } catch (const UserError& error) {
    for (const Diagnostic& fault : error.diagnostics()) {
      if (fault.cause.starts_with("there is no column")) faults.push_back(fault);
    }
  }
}

}  // namespace

Checked check(const Source& source, const std::optional<Recordings>& data,
              const CheckOptions& options, const Warn& warn) {
  auto [faults, model] = diagnose(source);
  if (!faults.empty()) {
    if (model && data) add_absent_columns(*model, *data, options, faults);
    throw UserError(std::move(faults));
  }
  Checked checked{std::move(*model)};
  if (options.base_sketches) checked.base_sketches = list_base_sketches(checked.model.program);
  if (data) {
    Loaded loaded = load_for(checked.model, *data, {.label = options.label, .warn = warn});
    check_outputs(loaded.model, loaded.table);
    checked.inspection = inspect(loaded.model, loaded.table);
    checked.table = std::move(loaded.table);
  }
  return checked;
}

}  // namespace pilot::jobs
