#include "api/jobs/export.hpp"

#include "cli/show.hpp"

namespace pilot::cli {
namespace {

struct Arguments {
  std::string policy;
  std::vector<std::string> data;
  jobs::ExportOptions options;
  bool json = false;
};

void run(const Arguments& arguments) {
  const Model policy = jobs::read_policy(arguments.policy);
  check_outputs({arguments.options.file}, policy, arguments.data, arguments.json);
  const jobs::Exported result =
      jobs::export_c(policy, if_any(arguments.data), arguments.options, warn);
  deliver(arguments.options.file, result.bytes);
  if (arguments.json || result.verified)
    show(result, arguments.json, arguments.options.file == "-");
}

}  // namespace

Command export_command() {
  auto arguments = std::make_shared<Arguments>();
  return {"export",
          "Write a policy as a C header or a shared library",
          "pilot export policy.pilot -o policy.h --verify test/",
          {policy_option(arguments->policy),
           {"-o,--output", "FILE",
            "NAME.h for a header or NAME.so for a library; NAME prefixes its functions",
            &arguments->options.file, true},
           {"--single", "", "Compute in single precision, for microcontrollers",
            &arguments->options.single},
           {"--verify", "DATA", "First compile the C, and compare it with the engine on this data",
            &arguments->data},
           json_option(arguments->json)},
          [arguments] { run(*arguments); }};
}

}  // namespace pilot::cli
