// Each call of the C++ interface gives what its command does.
#include <fmt/core.h>

#include <atomic>
#include <pilot/pilot.hpp>
#include <random>

#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

const std::string declarations = R"(actions OFF, ON
label "action"
episode "trip"
start OFF
input x
output y
observe OFF: y ~ normal(0, 1)
observe ON: y ~ normal(4, 1)
rule ON -> OFF when chance(0.3)
)";

// Four synthetic trips, whose rows are interleaved.
std::string trips() {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> uniform;
  std::normal_distribution<double> noise;
  std::string csv = "trip,x,y,action\n";
  std::array<bool, 4> on{};
  for (size_t row = 0; row < 600; ++row) {
    const double x = uniform(random);
    bool& now = on[row % 4];
    now = now ? uniform(random) > 0.3 : x > 0.7;
    csv +=
        fmt::format("{},{},{},{}\n", row % 4, x, (now ? 4 : 0) + noise(random), now ? "ON" : "OFF");
  }
  return csv;
}

std::string as_csv(const Rows& rows) {
  std::string csv;
  for (const Rows::Cells& column : rows.columns) csv += column.name + ",";
  csv.back() = '\n';
  for (size_t row = 0; row < rows["frame"].numbers.size(); ++row) {
    for (const auto& [name, numbers, codes, levels] : rows.columns)
      csv += (codes.empty()    ? fmt::format("{}", numbers[row])
              : codes[row] < 0 ? ""
                               : levels[codes[row]]) +
             ",";
    csv.back() = '\n';
  }
  return csv;
}

struct Desk {
  Scratch folder;
  Files data{{folder.write("d.csv", trips())}};
  Sketch sketch = Sketch::read(folder.write("s.pilot", declarations + "rule OFF -> ON when ??\n"));
  Policy policy = Policy::read(
      folder.write("p.pilot", declarations + "rule OFF -> ON when x > 0.6 soft 0.1\n"));

  std::string command(const std::string& line) const {
    const Outcome outcome = shell(
        folder, fmt::format(fmt::runtime("pilot " + line), folder.path("p.pilot"), data.paths[0]));
    INFO(outcome.err);
    REQUIRE(outcome.status == 0);
    return outcome.out;
  }
  void compare(const Findings& findings, const std::string& line) const {
    CHECK(findings.text == command(line));
    CHECK(findings.json.dump() == command(line + " --json"));
  }
};

}  // namespace

TEST_CASE_METHOD(Desk, "the calls on a policy give what the commands do") {
  compare(Sketch::check(policy.text(), data, folder.path("p.pilot")), "check {0} {1}");
  compare(policy.assess(data), "eval {0} {1}");
  compare(policy.explain(data), "explain {0} {1}");
  compare(policy.explain(data, 7, "2"), "explain {0} {1} --frame 7 --episode 2");
  compare(policy.simulation_figures(data, {.rollouts = 4}, data),
          "simulate {0} {1} --figures --rollouts 4 --train {1}");
  CHECK(as_csv(policy.decide(data, Belief::Smooth)) == command("run {0} {1} --mode smooth"));
  CHECK(as_csv(policy.simulate(data, {.rollouts = 2, .seed = 9, .from = 3, .frames = 5})) ==
        command("simulate {0} {1} --rollouts 2 --seed 9 --from 3 --frames 5"));
  CHECK(policy.report(data).html == command("report {0} {1} -o /dev/stdout"));
  command("simulate {0} {1} --trace t.svg");
  CHECK(policy.trace(data).svg == folder.read("t.svg"));
  const ExportedC exported = policy.export_c("p.h", false, data);
  CHECK(exported.findings.json.dump() == command("export {0} -o p.h --verify {1} --json"));
  CHECK(exported.bytes == folder.read("p.h"));

  const Decisions decisions = policy.run(data);
  const Rows rows = policy.decide(data);
  CHECK(decisions.actions == rows["action"].codes);
  CHECK(decisions.probabilities[2 * 17 + 1] == rows["p_ON"].numbers[17]);
  CHECK(decisions.episodes == std::vector<size_t>{0, 1, 2, 3});
}

TEST_CASE_METHOD(Desk, "the calls on a sketch give what the commands do") {
  const Drafted drafted =
      Sketch::init(data, {.label = "action", .ignore = {"y"}, .episode = {"trip"}});
  CHECK(drafted.sketch.text() == command("init {1} --label action --ignore y --episode trip"));
  CHECK(Sketch::format("rule A->B when(x>1) # why") == "rule A -> B when x > 1  # why\n");

  std::atomic<size_t> heard = 0;
  const Studied studied = sketch.study(data, {.search = {.seed = 2},
                                              .folds = 2,
                                              .front = true,
                                              .report = true,
                                              .progress = [&](const SearchProgress&) { ++heard; }});
  command("synth s.pilot {1} --seed 2 --front f -o found.pilot");
  CHECK(studied.policy.text() == folder.read("found.pilot"));
  CHECK(studied.front.at(0).text() == folder.read("f/size-0.pilot"));
  CHECK(heard > 0);
  CHECK(contains(studied.report.figures.at("states"), ">OFF<"));
  const JsonValue folds = studied.summary.json["folds"];
  CHECK(folds.items().size() == 2);
  CHECK(folds[1]["frames"].number() == 300);
  CHECK(folds[1]["held_out"][0].text().size() == 1);
  CHECK_THROWS_AS(folds[2], std::out_of_range);
  CHECK_THROWS_AS(folds["frames"], std::out_of_range);

  command("synth {0} {1} --repair numbers -o repaired.pilot");
  CHECK(policy.repair(data, "numbers").policy.text() == folder.read("repaired.pilot"));
  CHECK_THROWS_AS(sketch.study(data, {.folds = 1}), Error);
}

TEST_CASE("an Error holds each fault with its span") {
  std::vector<Fault> faults;
  try {
    Sketch::parse("actions A, B\nrule A -> C when true\nrule B -> A when sped > 1\n", "s");
  } catch (const Error& error) {
    faults = error.faults();
  }
  REQUIRE(faults.size() == 2);
  CHECK(faults[1].file == "s");
  CHECK(std::array{faults[1].line, faults[1].column, faults[1].end_column} ==
        std::array<size_t, 3>{3, 18, 22});
  CHECK(faults[1].cause == "unknown name `sped`");
}

}  // namespace pilot::test
