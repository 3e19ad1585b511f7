// Intervals, the baseline and the front, on synthetic data whose truth is known.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "benchmarks/support/coverage.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/analysis/baselines.hpp"
#include "synth/analysis/front.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

using nlohmann::json;

json explained(const std::string& policy, const std::string& csv) {
  const Scratch folder;
  folder.write("p.pilot", policy);
  folder.write("d.csv", csv);
  json found = json::parse(shell(folder, "pilot explain p.pilot d.csv --json").out);
  found["text"] = shell(folder, "pilot explain p.pilot d.csv").out;
  return found;
}

std::vector<Interval> intervals_of(const std::string& policy, const Table& table) {
  return intervals(compile(reopen(parse(policy), Reopen::SharedNumbers)), table).by_parameter;
}

std::string with(std::string text, const std::string& part, const std::string& other) {
  return text.replace(text.find(part), part.size(), other);
}

double total(const Model& model, const Table& table) {
  return joint_log_likelihood(model, table, replay(model, table));
}

}  // namespace

TEST_CASE("an interval lies around the data's optimum, whatever the policy says") {
  std::string csv = "a\n";
  for (int t = 0; t < 4000; ++t) csv += t % 5 == 4 ? "B\n" : "A\n";
  const json found = explained(
      "actions A, B, C\nstart A\nlabel \"a\"\nrule A -> B when chance(0.02)\n"
      "rule A -> C when chance(0.1)\nrule B -> A when true\n",
      csv);
  const json& chance = found["rules"][0]["numbers"][0];
  const double reach = 1.96 * std::sqrt(0.25 * 0.75 / 3200);
  CHECK(chance["value"] == 0.02);
  CHECK(chance["low"].get<double>() == Approx(0.25 - reach).margin(0.001));
  CHECK(chance["high"].get<double>() == Approx(0.25 + reach).margin(0.001));
  CHECK(chance["outside"] == true);
  CHECK(contains(found["text"], "; the policy's number lies outside it"));
  CHECK(contains(found["text"], "With only 1 group"));
  const json& unseen = found["rules"][1]["numbers"][0];
  CHECK(unseen["low"] == 0);
  CHECK(unseen["high"].get<double>() == Approx(3.0 / 2400).epsilon(0.1));
}

TEST_CASE("a threshold far from the data gets the same interval as one near it") {
  const Table table = bench::recorded({8, 400}, 1);
  const auto near = intervals_of(bench::coverage_policy, table);
  const auto far =
      intervals_of(with(bench::coverage_policy, "1.5 soft 0.5", "90 soft 0.01"), table);
  for (size_t i = 0; i < near.size(); ++i) {
    CHECK(far[i].low == Approx(near[i].low).margin(0.01));
    CHECK(far[i].high == Approx(near[i].high).margin(0.01));
  }
}

TEST_CASE("intervals cover the truth where people differ and frames are correlated") {
  const bench::Study study = GENERATE(bench::Study{12, 200, 1, 0.8}, bench::Study{1, 2400, 0, 0.8});
  const std::vector<double> shares = bench::coverage(study, 60, 100'000 / study.frames);
  REQUIRE(shares.size() == 8);
  CHECK(std::reduce(shares.begin(), shares.end()) / 8 == Approx(0.95).margin(0.03));
  CHECK(std::ranges::min(shares) > 0.84);
}

TEST_CASE("labels on every frame save passes, and change no interval") {
  const std::string policy =
      with(bench::coverage_policy, "rule A -> B when x > 1.5 soft 0.5\nrule B -> A when",
           "let high = x > 1.5 soft 0.5\nrule A -> B when high\nrule B -> A when not high and");
  Table table = bench::recorded({10, 1000}, 2);
  const auto parted = intervals_of(policy, table);
  // The outputs still show the action.
  std::fill_n(table.labels.begin(), 1100, unlabelled);
  const auto joined = intervals_of(policy, table);
  for (size_t i = 0; i < parted.size(); ++i) {
    CHECK(parted[i].high - parted[i].low == Approx(joined[i].high - joined[i].low).epsilon(0.1));
  }
}

TEST_CASE("coefficients get intervals, but for one that only sets a comparison's scale") {
  Random random(1);
  std::string csv = "x,z,y,a\n";
  bool in_b = false;
  for (int t = 0; t < 3000; ++t) {
    const double x = random.uniform();
    const double z = random.uniform();
    in_b = !in_b && random.uniform() < 1 / (1 + std::exp((3 - 2 * x - 3 * z) / 0.5));
    csv += fmt::format("{},{},{},{}\n", x, z, 20 + 4 * x + random.uniform() - 0.5, in_b ? 1 : 0);
  }
  const json found = explained(R"(actions A, B
start A
label "a"
input x [m]
input z [m]
output y [s]
observe A: y ~ normal(21 [s] + 0.8 [s/m] * x, 1)
observe B: y ~ normal(2 [s/m] * (x + 9), 1)
rule A -> B when 2 * x + 1 * z > 3 soft 0.5
rule B -> A when true
)",
                               csv);
  const json& rule = found["rules"][0]["numbers"];
  REQUIRE(rule.size() == 3);
  CHECK(rule[0]["of"] == "z in 2 * x + 1 * z");
  CHECK(rule[0]["best"].get<double>() == Approx(3).margin(0.5));
  CHECK(contains(found["text"], "constant in mean of y: 21 s (95 % interval from 19.9"));
  CHECK(contains(found["text"], "coefficient of x in mean of y: 0.8 s/m (95 % interval from 3.9"));
  const json& shifted = found["actions"]["B"]["numbers"];
  REQUIRE(shifted.size() == 3);
  CHECK(shifted[0]["best"].get<double>() == Approx(4).margin(0.2));
  CHECK(shifted[1]["best"].get<double>() == Approx(5).margin(0.3));
  CHECK(contains(found["text"], "is above 3 m (with a softness of 0.5 m)"));
}

TEST_CASE("a number gets the same interval in a `let`, and one interval where it is shared") {
  Random random(2);
  std::string csv = "x,y,a\n";
  bool in_b = false;
  for (int t = 0; t < 4000; ++t) {
    const double x = random.uniform();
    in_b ^= random.uniform() < 0.1;
    csv += fmt::format("{},{},{}\n", x, 4 * x + 0.5 * random.gaussian(), in_b ? 1 : 0);
  }
  const std::string head = "actions A, B\nlabel \"a\"\ninput x\noutput y [m]\n";
  const json plain =
      explained(head + "observe *: y ~ normal(3 [m] * x, 1)\nrule * -> * when chance(0.2)\n", csv);
  const json named = explained(head +
                                   "let slope = 3 [m]\nlet line = slope * x\nlet p = 0.2\n"
                                   "observe *: y ~ normal(line, 1)\n"
                                   "rule A -> B when chance(p)\nrule B -> A when chance(p)\n",
                               csv);
  for (const json& found : {plain, named}) {
    const json& law = found["actions"]["B"]["numbers"];
    REQUIRE(law.size() == 2);
    CHECK(law[0]["best"].get<double>() == Approx(4).margin(0.05));
    CHECK(law[1]["high"].get<double>() - law[1]["low"].get<double>() ==
          Approx(2 * 1.96 * 0.5 / std::sqrt(8000)).epsilon(0.3));
    CHECK(found["rules"].back()["numbers"][0]["best"].get<double>() == Approx(0.1).margin(0.015));
  }
}

TEST_CASE("a rule that is a frame early is not dead") {
  const json found = explained(
      "actions A, B, C\nstart A\nlabel \"a\"\ninput x\nrule A -> B when x > 1\nrule B -> A when "
      "true\n",
      "x,a\n0,A\n2,A\n0,B\n0,A\n2,A\n0,B\n0,C\n");
  const json& rule = found["rules"][0];
  CHECK(rule["fired"] == 2);
  CHECK(rule["forbidden"] == 2);
  CHECK(rule["tried"] == 5);
  CHECK(rule["predicted"] == 2);
  CHECK(rule["never_fires"] == false);
  CHECK(contains(found["text"], "No rule leads from B to C, as the labels do on 1 frame."));
}

TEST_CASE("the front begins at constant rates, even where a `*` shared one rule") {
  Random random(3);
  Table table = table_of({Series(20'000)});
  int8_t action = 0;
  for (double& x : table.columns[0]) {
    x = random.uniform();
    const double back = (action == 1 ? 0.4 : 0.05) * x;
    if (random.uniform() < (action == 0 ? 0.1 : back))
      action = static_cast<int8_t>(action == 0 ? 1 + random.below(2) : 0);
    table.labels.push_back(action);
  }
  const Model policy = compile_policy(
      parse("actions A, B, C\ninput x\nrule * -> A when x > 0.3 soft 0.2 and chance(0.1)\n"
            "rule A -> * when chance(0.05)\n"));
  const FrontMember smallest = front(policy, table, false).at(0);
  CHECK(smallest.size == 0);
  CHECK(smallest.log_likelihood ==
        Approx(total(constant_rates(policy, table), table)).margin(1).epsilon(0));
}

TEST_CASE("the baseline and every member of the front are at their optimum") {
  const Table table = bench::recorded({60, 1000, 1}, 3);
  const Model policy = compile_policy(parse(with(bench::coverage_policy, "1.5 soft", "1 soft")));
  const std::vector<FrontMember> members = front(policy, table, false);
  REQUIRE(members.size() == 2);
  CHECK(members[0].log_likelihood ==
        Approx(total(constant_rates(policy, table), table)).margin(1).epsilon(0));
  const auto best = intervals_of(bench::coverage_policy, table);
  const Model fitted =
      compile_policy(parse(with(with(bench::coverage_policy, "1.5 soft 0.5",
                                     fmt::format("{} soft {}", best[5].best, best[6].best)),
                                "0.1)", fmt::format("{})", best[7].best))));
  CHECK(members[1].log_likelihood == Approx(total(fitted, table)).margin(2).epsilon(0));
  CHECK(members[1].log_likelihood > total(policy, table) + 100);
}

}  // namespace pilot::test
