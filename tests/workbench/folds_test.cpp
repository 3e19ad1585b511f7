// `pilot synth --folds`, on synthetic people whose rules are known.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "benchmarks/support/coverage.hpp"
#include "synth/analysis/stability.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

using nlohmann::json;

struct People : Scratch {
  explicit People(const std::string& rule) {
    write("s.pilot",
          "actions A, B\nstart A\nlabel \"a\"\nepisode \"trip\"\ngroup \"who\"\ninput x\nfeatures "
          "x\nfunctions\n" +
              rule);
    const Table table = bench::recorded({6, 1000}, 1);
    std::string csv = "who,trip,x,a\n";
    for (size_t t = 0; t < table.frames(); ++t)
      csv += fmt::format("p{},{},{},{}\n", t / 1000, t / 500, table.columns[0][t], table.labels[t]);
    write("d.csv", csv);
  }

  Outcome synth(const std::string& options) const {
    return shell(*this, "pilot synth s.pilot d.csv -o p.pilot " + options);
  }
};

}  // namespace

TEST_CASE("folds hold out each group once, and find a true rule every time") {
  const People people("rule A -> B when ?? > ?\nrule B -> A when chance(?)\n");
  const json found = json::parse(people.synth("--folds 3 --json").out);
  const std::string policy = people.read("p.pilot");
  REQUIRE(found["folds"].size() == 3);
  std::multiset<std::string> held;
  double total = 0;
  for (const json& fold : found["folds"]) {
    for (const json& name : fold["held_out"]) held.insert(name.get<std::string>());
    CHECK(fold["frames"] == 2000);
    total += fold["total_log_likelihood"].get<double>();
  }
  CHECK(held == std::multiset<std::string>{"p0", "p1", "p2", "p3", "p4", "p5"});
  const json& pooled = found["cross_validation"];
  CHECK(pooled["policy"]["total_log_likelihood"]["value"].get<double>() == Approx(total));
  const json& gain = pooled["constant switching rates"]["policy_gain"];
  CHECK((gain["low"] > 0 && gain["low"] < gain["value"] && gain["value"] < gain["high"]));
  REQUIRE(found["stability"].size() == 1);
  CHECK(found["stability"][0]["found"] == 3);
  for (const json& threshold : found["stability"][0]["numbers"])
    CHECK(threshold.get<double>() == Approx(1.5).margin(0.3));

  CHECK(contains(people.synth("--folds 3 --threads 1").out, "3 of 3  x > 1."));
  CHECK(people.read("p.pilot") == policy);
  CHECK(contains(people.synth("--folds 7").err, "7 folds need as many groups, and the data has 6"));
  CHECK(people.synth("--folds 1").status == 2);
}

TEST_CASE("a sketch that is its own baseline draws no warning, in folds either") {
  const People people("rule A -> B when chance(?)\nrule B -> A when chance(?)\n");
  const Outcome outcome = people.synth("--folds 2 --json");
  CHECK(outcome.err.empty());
  CHECK(json::parse(
            outcome.out)["cross_validation"]["constant switching rates"]["policy_gain"]["value"]
            .get<double>() == Approx(0).margin(1));
}

TEST_CASE("a comparison is found again by its quantity and direction, however it is spelt") {
  const auto policy = [](const std::string& rules) {
    return compile_policy(parse("actions A, B\ninput x\ninput z\n" + rules));
  };
  const Model own = policy(
      "rule A -> B when x * z > 2 soft 1 and hazard(0.1 * doubling(clamp(z, 0, 9) - 4, 3))\n");
  const Model named = policy(
      "let xz = x * z\nrule A -> B when hazard(0.1 * times(0.2, xz < 3) * doubling(z - 5, 4))\n");
  const Model stepped =
      policy("rule A -> B when x * z < 2 and z > 1\nrule B -> A when x * z > 2\n");
  const std::vector<Recurrence> found = recurrences(own, std::array{&named, &stepped});
  REQUIRE(found.size() == 2);
  CHECK(found[0].text == "x * z > 2");
  CHECK((found[0].found == 1 && found[0].related == 1 && found[0].numbers == Series{3}));
  CHECK(found[1].text == "doubling(z, 3)");
  CHECK((found[1].found == 1 && found[1].related == 2 && found[1].numbers == Series{4}));
}

}  // namespace pilot::test
