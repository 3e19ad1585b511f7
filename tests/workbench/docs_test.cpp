// The tutorial's commands run and do what it says, and the manual's programs compile.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "lang/syntax/files.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

std::vector<std::string> blocks_of(const std::string& page, const std::string& language) {
  const std::string text = read_file(source_path("docs/" + page), 1U << 20U);
  const std::string fence = "```" + language + "\n";
  std::vector<std::string> blocks;
  for (size_t at = text.find(fence); at != std::string::npos; at = text.find(fence, at)) {
    at += fence.size();
    blocks.push_back(text.substr(at, text.find("```", at) - at));
  }
  REQUIRE_FALSE(blocks.empty());
  return blocks;
}

}  // namespace

TEST_CASE("the tutorial runs") {
  const Scratch folder;
  for (const std::string name : {"stop", "study"})
    std::filesystem::copy(source_path("examples/" + name), folder.path(name));
  for (const std::string& block : blocks_of("tutorial.md", "sh")) {
    const Outcome outcome = shell(folder, "set -e\n" + block);
    CAPTURE(block, outcome.err);
    REQUIRE(outcome.status == 0);
  }
  CHECK(contains(folder.read("report.html"), "Confusion matrix"));
  CHECK(contains(folder.read("driver.h"), "driver_step"));
  const auto fit = [&](const std::string& policy, const std::string& data) {
    const std::string call = fmt::format("pilot eval {} {} --json", policy, data);
    return nlohmann::json::parse(shell(folder, call).out)["log_likelihood"].get<double>();
  };
  const double truth = fit("stop/truth.pilot", "fresh.csv");
  CHECK(fit("driver.pilot", "fresh.csv") > truth - 0.005);
  CHECK(fit("learned.pilot", "fresh.csv") > truth - 0.005);
  CHECK(fit("repaired.pilot", "careful.csv") > fit("driver.pilot", "careful.csv") + 0.01);

  const std::string study = folder.read("study.html");
  CHECK(contains(study, "held out, the rules beat constant rates"));
  for (const char* quantity : {"to_turn", "screen", "dwell", "doubling(speed"})
    CHECK(contains(study, fmt::format("stable</b> <code>{}", quantity)));
  CHECK_FALSE(contains(study, "<code>cabin"));
  CHECK(contains(folder.read("others.html"), "gains over constant rates in 6 of 6 groups"));
  for (const char* name : {"states", "stability", "held-out", "durations-2", "others/groups"})
    CHECK(shell(folder, fmt::format("rsvg-convert paper/{}.svg", name)).status == 0);
  const auto ask = [&](const std::string& call) {
    return nlohmann::json::parse(shell(folder, "pilot " + call + " others.csv --json").out);
  };
  CHECK(ask("eval glances.pilot")["total_log_likelihood"].get<double>() >
        ask("eval study/truth.pilot")["total_log_likelihood"].get<double>() - 10);
  const auto mirror = ask("simulate glances.pilot --figures")["durations"]["actions"]["MIRROR"];
  CHECK(mirror["simulated"]["under"]["0.2"] == 0);
  CHECK(mirror["simulated"]["mean"].get<double>() ==
        Approx(mirror["recorded"]["mean"].get<double>()).epsilon(0.1));
}

TEST_CASE("the programs in the manual compile") {
  for (const std::string& block : blocks_of(GENERATE("language.md", "search.md"), "pilot"))
    CHECK(compile_error(block).empty());
}

}  // namespace pilot::test
