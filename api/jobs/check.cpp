#include "api/jobs/check.hpp"

#include "runtime/infer/replay.hpp"
#include "synth/features/sketches.hpp"

namespace pilot::jobs {

Checked check(const Program& program, const std::optional<Recordings>& data,
              const CheckOptions& options, const Warn& warn) {
  Checked checked{compile(program)};
  if (options.base_sketches) checked.base_sketches = list_base_sketches(checked.model.program);
  if (data) {
    Loaded loaded = load_for(checked.model, *data, {.label = options.label, .warn = warn});
    check_outputs(loaded.model, loaded.table);
    checked.table = std::move(loaded.table);
  }
  return checked;
}

}  // namespace pilot::jobs
