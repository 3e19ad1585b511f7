// The figures that the README quotes, less a margin.
#include <nlohmann/json.hpp>

#include "tests/synth/recordings.hpp"

using namespace pilot;
using namespace pilot::test;
using nlohmann::json;

TEST_CASE("the real tasks reach the README's figures with no options") {
  const auto [name, figure, floor] = GENERATE(table<std::string, std::string, double>({
      {"stop_sign", "policy_accuracy", 0.975},
      {"pass_traffic", "policy_accuracy", 0.935},
      {"merge", "policy_accuracy", 0.945},
      {"stack", "policy_accuracy", 0.955},
      {"wall", "overall_kappa", 0.98},
      {"cow", "overall_kappa", 0.67},
      {"sleep", "overall_kappa", 0.38},
      {"room", "overall_kappa", 0.30},
      {"dreyeve", "total_log_likelihood", -17'100},
      {"hundred_car", "total_log_likelihood", -4950},
      {"speed", "total_log_likelihood", -44.90},
  }));
  const std::string task = task_path(name);
  if (task.empty()) return;
  const Scratch folder;
  const auto run = [&](const std::string& command) {
    const Outcome outcome = shell(folder, command + " --json");
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return json::parse(outcome.out);
  };
  json result = run(
      fmt::format("pilot synth '{0}/sketch.pilot' '{0}/train' -o out.pilot --emit-c out.h", task));
  INFO(name << "\n" << folder.read("out.pilot"));
  CHECK(result["size"] <= (figure == "total_log_likelihood" ? 30 : 20));
  if (name != "speed") {
    result = run(fmt::format("pilot eval out.pilot '{}/test' {}", task,
                             figure == "policy_accuracy" ? "--label HA" : ""));
  }
  CHECK(result[figure] >= floor);
}
