#include "api/jobs/export.hpp"

#include <fmt/core.h>

#include "api/show/json.hpp"
#include "lang/c/emit.hpp"

namespace pilot::jobs {
namespace {

Json as_json(const Agreement& found) {
  return {{"frames", found.frames},
          {"largest_difference", found.largest_difference},
          {"other_actions", found.other_actions}};
}

Json as_json(const Verification& result) {
  Json builds = Json::array();
  for (const Verification::Build& build : result.builds) {
    builds.push_back({{"precision", build.single ? "single" : "double"},
                      {"flags", build.flags},
                      {"data", as_json(build.data)},
                      {"probes", as_json(build.probes)}});
  }
  return {{"tolerance", export_tolerance},
          {"comparisons", result.comparisons},
          {"comparisons_reached", result.comparisons_reached},
          {"builds", builds}};
}

}  // namespace

std::string title(const Verification::Build& build) {
  return fmt::format("{}, {}", build.single ? "single" : "double",
                     build.flags.empty() ? "no options" : build.flags);
}

std::string to_text(const Verification& result) {
  constexpr std::string_view row = "{:<28}{:<8}{:>10}{:>20}{:>15}\n";
  std::string text =
      fmt::format(row, "build", "on", "frames", "largest difference", "other actions");
  for (const Verification::Build& build : result.builds) {
    for (const auto& [on, found] : {std::pair{"data", build.data}, {"probes", build.probes}}) {
      text += fmt::format(row, title(build), on, found.frames,
                          fmt::format("{:.2g}", found.largest_difference), found.other_actions);
    }
  }
  return text + fmt::format(
                    "Probes hold missing and infinite values, and values on and beside the "
                    "thresholds of {} "
                    "of the\nrules' {} comparisons, which single precision is not expected to tell "
                    "apart.\n",
                    result.comparisons_reached, result.comparisons);
}

std::string to_text(const Exported& exported) {
  return exported.verified ? to_text(*exported.verified) : "";
}

Json to_json(const Exported& exported) {
  Json object{{"output", exported.options.file},
              {"name", c_name(exported.options.file)},
              {"precision", exported.options.single ? "single" : "double"}};
  if (exported.verified) object["verify"] = as_json(*exported.verified);
  return object;
}

}  // namespace pilot::jobs
