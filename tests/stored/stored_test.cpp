// Policies that a release wrote, each with the figures that it gave them on synthetic drives.
// The files never change: users have the like of them.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "lang/syntax/files.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {

TEST_CASE("a policy written by 1.0.0 opens whole, and scores the same") {
  const std::string name = GENERATE("labelled", "unlabelled", "names");
  const std::string stored = source_path("tests/stored/1.0.0/");
  const Scratch folder;
  const auto pilot = [&](const std::string& command, const std::string& rest) {
    const Outcome outcome =
        shell(folder, fmt::format("pilot {} '{}{}.pilot' {}", command, stored, name, rest));
    INFO(name << "\n" << outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
  };
  const std::string data = fmt::format("'{}drives.csv'", stored);
  const auto now = nlohmann::json::parse(pilot("eval", data + " --label action --json")).flatten();
  const auto then = nlohmann::json::parse(read_file(stored + name + ".json", 1U << 20U)).flatten();
  REQUIRE(then.size() > 6);
  for (const auto& [key, value] : then.items()) {
    INFO(name << key);
    CHECK(now.at(key).get<double>() == Approx(value.get<double>()).epsilon(1e-9));
  }
  CHECK(parse(pilot("fmt", "")).statements == parse_file(stored + name + ".pilot").statements);
  pilot("export", "-o policy.h --verify " + data);
}

}  // namespace pilot::test
