#include "api/jobs/export.hpp"

#include <fmt/core.h>

#include "lang/c/emit.hpp"

namespace pilot::jobs {
namespace {

Verification verify(const Model& model, const Recordings& data, const COptions& options,
                    const Warn& warn) {
  const Table table = table_for(
      model, data, {.labels = false, .outputs_optional = true, .groups = false, .warn = warn});
  check_outputs(model, table);
  Verification result = verify_export(model, table, options.name);
  for (const Verification::Build& build : result.builds) {
    if (!build.fault.empty()) {
      throw UserError(
          fmt::format("the C ({}) disagrees with the engine at {}, so nothing was written\n{}",
                      title(build), build.fault, to_text(result)));
    }
    if (options.single && build.single && build.data.other_actions > 0) {
      warn(fmt::format("single precision gives another action on {} of {} frames",
                       build.data.other_actions, build.data.frames));
    }
  }
  return result;
}

}  // namespace

Exported export_c(const Model& policy, const std::optional<Recordings>& verify_on,
                  const ExportOptions& options, const Warn& warn) {
  const COptions c{c_name(options.file), options.single};
  Exported result{options};
  if (verify_on) result.verified = verify(policy, *verify_on, c, warn);
  result.bytes = options.file.ends_with(".so") ? build_library(emit_c_library(policy, c), "-O2")
                                               : emit_c(policy, c);
  if (policy.is_paced() && !policy.every) {
    warn(
        "the policy has no `every`, so the C cannot tell a gap in the clock from a step; below "
        "`time`, add the usual step as a line such as `every 0.02 [s]`");
  }
  return result;
}

}  // namespace pilot::jobs
