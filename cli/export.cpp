#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "api/verify/verify.hpp"
#include "cli/json.hpp"
#include "lang/c/emit.hpp"
#include "runtime/data/load.hpp"

namespace pilot::cli {
namespace {

struct Arguments {
  std::string policy;
  std::string output;
  std::vector<std::string> data;
  bool single = false;
  bool json = false;
};

std::string title(const Verification::Build& build) {
  return fmt::format("{}, {}", build.single ? "single" : "double",
                     build.flags.empty() ? "no options" : build.flags);
}

std::string as_text(const Verification& result) {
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

Verification verify(const Arguments& arguments, const Model& model, const std::string& name) {
  const Table table =
      load(model, arguments.data,
           {.labels = false, .outputs_optional = true, .groups = false, .warn = warn});
  check_outputs(model, table);
  Verification result = verify_export(model, table, name);
  for (const Verification::Build& build : result.builds) {
    if (!build.fault.empty()) {
      throw UserError(
          fmt::format("the C ({}) disagrees with the engine at {}, so nothing was written\n{}",
                      title(build), build.fault, as_text(result)));
    }
    if (arguments.single && build.single && build.data.other_actions > 0) {
      warn(fmt::format("single precision gives another action on {} of {} frames",
                       build.data.other_actions, build.data.frames));
    }
  }
  return result;
}

void run(const Arguments& arguments) {
  const Model model = compile_policy(parse_file(arguments.policy));
  check_outputs({arguments.output}, model, arguments.data);
  const COptions options{c_name(arguments.output), arguments.single};
  std::optional<Verification> verified;
  if (!arguments.data.empty()) verified = verify(arguments, model, options.name);

  const bool library = arguments.output.ends_with(".so");
  deliver(arguments.output,
          library ? build_library(emit_c_library(model, options), "-O2") : emit_c(model, options));
  if (arguments.json) {
    Json summary = {{"output", arguments.output},
                    {"name", options.name},
                    {"precision", arguments.single ? "single" : "double"}};
    if (verified) summary["verify"] = as_json(*verified);
    deliver_json(summary);
  } else if (verified) {
    deliver("", as_text(*verified));
  }
}

}  // namespace

Command export_command() {
  auto arguments = std::make_shared<Arguments>();
  return {
      "export",
      "Write a policy as a C header or a shared library",
      "pilot export policy.pilot -o policy.h --verify test/",
      {policy_option(arguments->policy),
       {"-o,--output", "FILE",
        "NAME.h for a header or NAME.so for a library; NAME prefixes its functions",
        &arguments->output, true},
       {"--single", "", "Compute in single precision, for microcontrollers", &arguments->single},
       {"--verify", "DATA", "First compile the C, and compare it with the engine on this data",
        &arguments->data},
       json_option(arguments->json)},
      [arguments] { run(*arguments); }};
}

}  // namespace pilot::cli
