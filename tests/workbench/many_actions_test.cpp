// Lines with a `*`: what they cost, how they are shown, and the baseline of constant rates.
#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <random>

#include "runtime/metrics/figures.hpp"
#include "synth/analysis/baselines.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

using nlohmann::json;

// 64 actions, each left for the next on every fifth frame. The last frame jumps from S9 to S40.
struct Ring : Scratch {
  Ring() {
    std::string policy = "actions S0";
    for (int a = 1; a < 64; ++a) policy += fmt::format(", S{}", a);
    policy += "\nstart S0\nlabel \"a\"\ninput x\n";
    for (int a = 0; a < 64; ++a)
      policy += fmt::format("rule S{} -> S{} when x > 0 and chance(0.9)\n", a, (a + 1) % 64);
    write("p.pilot", policy + "rule * -> * when chance(1e-08)\n");
    std::string csv = "x,a\n";
    for (int t = 1; t < 370; ++t) csv += fmt::format("{},S{}\n", t % 5 == 0 ? 1 : 0, t / 5 % 64);
    write("d.csv", csv + "0,S40\n");
  }
};

double total(const Model& policy, const Table& table) {
  return joint_log_likelihood(policy, table, replay(policy, table));
}

}  // namespace

TEST_CASE("a catch-all is one entry, with the switches that only it explains") {
  const Ring ring;
  const json found = json::parse(shell(ring, "pilot explain p.pilot d.csv --json").out);
  REQUIRE(found["rules"].size() == 65);
  const json& last = found["rules"].back();
  CHECK((last["from"] == "*" && last["to"] == "*"));
  CHECK(last["tried"] == Approx(370 - 73));
  REQUIRE(last["pairs"].size() == 1);
  CHECK((last["pairs"][0]["from"] == "S9" && last["pairs"][0]["to"] == "S40"));
  CHECK(found["findings"].back() ==
        "Only the catch-all * -> * (line 69) explains the switch on 1 frame.");
  // The jump is the 39th of S9's 62 chances, and each of 296 other frames passes all of them.
  CHECK(found["total_log_likelihood"] ==
        Approx(73 * std::log(0.9) + std::log(1e-8) + (296 * 62 + 38) * std::log1p(-1e-8))
            .epsilon(1e-12));
  CHECK(json::parse(shell(ring, "pilot explain p.pilot d.csv --json --frame 3").out)["rules"]
            .size() == 2);
}

TEST_CASE("a catch-all costs the report and the header little") {
  const Ring ring;
  REQUIRE(shell(ring, "pilot report p.pilot d.csv -o r.html").status == 0);
  CHECK(contains(ring.read("r.html"), "65 rules"));
  CHECK_FALSE(contains(ring.read("r.html"), "never fires"));
  REQUIRE(shell(ring, "pilot export p.pilot -o p.h --verify d.csv").status == 0);
  CHECK(ring.read("p.h").size() < 50'000);
}

TEST_CASE("the pairs of a line share their probabilities, and a constant has one") {
  const Model policy = compile_policy(
      parse("actions A, B, C\ninput x\nrule * -> C when x > 0\nrule * -> * when chance(1e-8)"));
  const Replay replayed = replay(policy, table_of({{0, 1, 2}}));
  CHECK(replayed.fires[0].data() == replayed.fires[2].data());
  CHECK(replayed.fires[1].is_constant());
}

TEST_CASE("a line into one action has one sentence, one interval and one arrow") {
  const Scratch folder;
  folder.write("p.pilot", R"(actions A, B, C
start A
label "a"
input x
rule * -> C when x > 0 and chance(0.5)
rule C -> B when true
rule B -> A when true
)");
  std::string csv = "x,a\n";
  for (int i = 0; i < 25; ++i) csv += "1,A\n1,C\n0,B\n1,C\n0,B\n1,A\n";
  folder.write("d.csv", csv);
  const json rules = json::parse(shell(folder, "pilot explain p.pilot d.csv --json").out)["rules"];
  REQUIRE(rules.size() == 3);
  CHECK(rules[0]["sentence"] ==
        "In any other action, switch to C with a chance of 50 % a frame while x is above 0.");
  CHECK(rules[0]["fired"] == 50);
  CHECK(rules[0]["pairs"].size() == 2);
  // 100 tries at a half: a standard error of 0.2 in the log-odds.
  CHECK(rules[0]["numbers"][0]["high"] == Approx(1 / (1 + std::exp(-1.96 * 0.2))).margin(1e-3));
  REQUIRE(shell(folder, "pilot report p.pilot d.csv -o r.html").status == 0);
  CHECK(contains(folder.read("r.html"), "any: 50"));
}

TEST_CASE("constant rates are the labels' own shares, and keep other switches possible") {
  const Model policy = compile_policy(parse("actions A, B, C\nstart A\ninput x"));
  Table table = table_of({Series(8)});
  table.labels = {0, 0, 1, 1, 0, 2, 2, 2};
  const Model rates = constant_rates(policy, table);
  const double shares = 2 * std::log(0.5) + 2 * std::log(0.25) + 2 * std::log(0.5);
  CHECK(total(rates, table) == Approx(shares).margin(0.01));
  table.labels.back() = 1;
  CHECK(total(rates, table) > shares - 10);
}

TEST_CASE("constant rates are found where the actions show only faintly") {
  const std::string opening =
      "actions A, B\noutput y\nobserve A: y ~ normal(0, 1)\nobserve B: y ~ normal(1, 1)\n";
  std::mt19937 random(3);
  const auto uniform = [&] { return (double(random()) + 0.5) / 0x1p32; };
  Series y;
  for (bool b = false; y.size() < 5000; b = b != (uniform() < (b ? 0.02 : 0.005)))
    y.push_back((b ? 1 : 0) + std::sqrt(-2 * std::log(uniform())) * std::cos(6.283185 * uniform()));
  const Table table = table_of({y});
  const Model rates = constant_rates(compile_policy(parse(opening)), table);
  const auto chance = [&](size_t rule) { return rates.graph[rates.rules[rule].fires.p].value; };
  for (const auto& [up, down] : {std::pair{1.1, 1.0}, {0.9, 1.0}, {1.0, 1.1}, {1.0, 0.9}}) {
    const Model near = compile_policy(
        parse(opening + fmt::format("rule A -> B when chance({})\nrule B -> A when chance({})",
                                    up * chance(0), down * chance(1))));
    CHECK(total(near, table) < total(rates, table));
  }
}

}  // namespace pilot::test
