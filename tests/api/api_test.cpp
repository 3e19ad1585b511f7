// The C++ interface, through the shared library.
#include <fmt/core.h>

#include <cmath>
#include <pilot/pilot.hpp>
#include <random>

#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

const std::string declarations = R"(actions OFF, ON
label "action"
time "t" [s]
start OFF
input x
input road missing "?"
output y
observe OFF: y ~ normal(0, 1)
observe ON: y ~ normal(4, 1)
rule ON -> OFF when road == "urban" and chance(0.5)
)";
const std::string policy_text = declarations + "rule OFF -> ON when x > 0.7 soft 0.02\n";

Recording synthetic(size_t frames) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> uniform;
  std::normal_distribution<double> noise;
  Recording made;
  for (size_t t = 0, on = 0; t < frames; ++t) {
    const double x = made.numbers["x"].emplace_back(t % 50 == 7 ? NAN : uniform(random));
    const std::string road =
        made.texts["road"].emplace_back(std::array{"urban", "rural", "", "?"}[random() % 4]);
    on = on == 1 ? !(road == "urban" && uniform(random) < 0.5) : x > 0.7;
    made.numbers["t"].push_back(0.1 * static_cast<double>(t));
    made.numbers["y"].push_back(4 * static_cast<double>(on) + noise(random));
    made.labels.push_back(t % 3 == 0 ? -1 : static_cast<int>(on));
  }
  return made;
}

std::string as_csv(const Recording& made) {
  std::string csv = "t,x,y,road,action\n";
  for (size_t t = 0; t < made.labels.size(); ++t) {
    csv += fmt::format("{},{},{},{},{}\n", made.numbers.at("t")[t], made.numbers.at("x")[t],
                       made.numbers.at("y")[t], made.texts.at("road")[t],
                       made.labels[t] < 0 ? "" : std::to_string(made.labels[t]));
  }
  return csv;
}

template <class Work>
std::string error_of(Work work) {
  try {
    work();
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

}  // namespace

TEST_CASE("memory, files and the command line give the same results") {
  const Scratch folder;
  const Recording made = synthetic(600);
  const Data memory = std::vector{made, made};
  const Data files =
      Files{{folder.write("a.csv", as_csv(made)), folder.write("b.csv", as_csv(made))}};
  const Sketch sketch =
      Sketch::read(folder.write("sketch.pilot", declarations + "rule OFF -> ON when ??\n"));
  const Policy policy = sketch.synthesize(memory, {.seed = 3}).policy;
  CHECK(contains(policy.text(), "rule OFF -> ON when x > 0."));
  CHECK(sketch.synthesize(files, {.seed = 3, .threads = 1}).policy.text() == policy.text());
  REQUIRE(shell(folder, "pilot synth sketch.pilot a.csv b.csv --seed 3 -o p.pilot").status == 0);
  CHECK(Policy::read(folder.path("p.pilot")).text() == policy.text());
  CHECK(contains(policy.c_header("p"), "p_step"));

  CHECK(policy.actions() == std::vector<std::string>{"OFF", "ON"});
  CHECK(policy.evaluate(memory).figures == policy.evaluate(files).figures);
  CHECK(policy.evaluate(memory).figures.at("decoded_accuracy") > 0.95);
  CHECK(policy.evaluate(memory).kappa.size() == 2);
  for (const Belief belief : {Belief::Filter, Belief::Policy, Belief::Smooth, Belief::Viterbi})
    CHECK(policy.run(memory, belief).probabilities == policy.run(files, belief).probabilities);
  CHECK(policy.run(memory).episodes == std::vector<size_t>{0, 600});
}

TEST_CASE("without its outputs, a run follows the rules alone and says so") {
  const Policy policy = Policy::parse(policy_text);
  Recording made = synthetic(50);
  const Decisions alone = policy.run(std::vector{made}, Belief::Policy);
  made.numbers.erase("y");
  const Decisions blind = policy.run(std::vector{made});
  CHECK(blind.actions == alone.actions);
  CHECK(blind.warnings.size() == 1);
}

TEST_CASE("an interrupted synthesis still gives a policy") {
  const Learned learned =
      Sketch::parse(declarations + "rule OFF -> ON when ??\n")
          .synthesize(std::vector{synthetic(200)}, {.interrupted = [] { return true; }});
  CHECK(learned.interrupted);
  CHECK(contains(learned.policy.text(), "rule OFF -> ON when chance("));
}

TEST_CASE("faults are Errors that name their cause") {
  CHECK(contains(error_of([] { Sketch::parse("actions A\nrule A -> C when true", "s"); }), "s:2:"));
  CHECK(contains(error_of([] { Policy::parse(declarations + "rule OFF -> ON when ??"); }), "hole"));
  CHECK(contains(error_of([] { Policy::read("/nowhere/p.pilot"); }), "/nowhere/p.pilot"));
  const auto fault = [](void (*spoil)(Recording&)) {
    Recording made = synthetic(20);
    spoil(made);
    return error_of(
        [&] { Policy::parse(policy_text + "every 0.1 [s]").evaluate(std::vector{made}); });
  };
  CHECK(fault([](Recording&) {}).empty());
  CHECK(contains(fault([](Recording& r) { r.numbers.erase("x"); }), "no column `x`"));
  CHECK(contains(fault([](Recording& r) { r.texts.clear(); }), "no column `road`"));
  CHECK(contains(fault([](Recording& r) { r.labels.pop_back(); }), "differ in length"));
  CHECK(contains(fault([](Recording& r) { r.labels[4] = 2; }), "row 4: error: `2`"));
  CHECK(contains(fault([](Recording& r) { r.numbers["t"][5] = 0; }), "backwards"));
  CHECK(contains(fault([](Recording& r) { r = {}; }), "no frames"));
  const auto slower = [](Recording& r) {
    for (double& t : r.numbers["t"]) t *= 2;
  };
  CHECK(contains(fault(slower), "0.2"));
}

}  // namespace pilot::test
