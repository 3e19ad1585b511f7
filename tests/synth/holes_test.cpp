// Each kind of hole, through the command line.
#include "tests/synth/recordings.hpp"

using namespace pilot;
using namespace pilot::test;

namespace {

const std::string off_rule = "rule ON -> OFF when a < 3 soft 0.15\n";

}  // namespace

TEST_CASE("a fitted term is written with one sign") {
  const std::string policy =
      synth("actions A\ninput x\noutput y\nobserve A: y ~ normal(1 + ? * x - ?, 0.01)\n",
            "x,y\n0,4\n1,2\n2,0\n")
          .policy;
  CHECK(contains(policy, "normal(1 - 2 * x + 3, 0.01)"));
}

TEST_CASE("the same rules come from labels, outputs or both") {
  const std::string evidence = GENERATE(as<std::string>{}, labelled, observed, labelled + observed);
  const std::string policy = synth(thermostat + evidence + all_open).policy;
  CHECK(number_after(policy, "rule OFF -> ON when a > ") == Approx(7).margin(0.2));
  CHECK(number_after(policy, "rule ON -> OFF when a < ") == Approx(3).margin(0.2));
  CHECK(compile_policy(parse(policy)).size() == 2);
}

TEST_CASE("all that is not a hole comes out as written") {
  const std::string kept =
      "# Heating.\n" + thermostat + labelled + "let  twice=2*a   # odd spacing\n\n";
  const std::string policy =
      synth(kept + "rule OFF -> ON when (twice > ?(10) [m]  # high\n  and b >= 0)  # end\n" +
            off_rule)
          .policy;
  CHECK(policy.starts_with(kept + "rule OFF -> ON when (twice > "));
  CHECK(number_after(policy, "(twice > ") == Approx(14).margin(0.4));
  CHECK(number_after(policy, " [m] soft ") == Approx(0.3).margin(0.15));
  CHECK(policy.ends_with("  # high\n  and b >= 0)  # end\n" + off_rule));
}

TEST_CASE("numbers in observe are copied for each action, and fitted with the rules") {
  const std::string policy =
      synth(thermostat + "start ?\noutput y\nobserve *: y ~ normal(?, ?)\n" + all_open).policy;
  CHECK(number_after(policy, "observe OFF: y ~ normal(") == Approx(0).margin(0.15));
  CHECK(number_after(policy, "observe ON: y ~ normal(") == Approx(3).margin(0.15));
  CHECK(number_after(policy, "OFF -> ON when a > ") == Approx(7).margin(0.2));
  CHECK(number_after(policy, "start OFF = ") + number_after(policy, ", ON = ") ==
        Approx(1).margin(0.02));
}

TEST_CASE("a hole in a let is one number for all its uses") {
  const std::string policy =
      synth(
          thermostat + labelled +
          "let band = ? [m]\nrule OFF -> ON when a > 5 + band\nrule ON -> OFF when a < 5 - band\n")
          .policy;
  CHECK(number_after(policy, "let band = ") == Approx(2).margin(0.15));
}

TEST_CASE("a threshold that must be certain gets no soft") {
  const std::string policy =
      synth(thermostat + labelled +
            "let high = a > ?\nrule OFF -> ON when chance(if high then 0.9 else 0.005)\n" +
            off_rule)
          .policy;
  CHECK(number_after(policy, "let high = a > ") == Approx(6.9).margin(0.3));
  CHECK(policy.find("soft") == policy.rfind("soft"));
}

TEST_CASE("a search hole may stand for a feature, or inside if") {
  const std::string sketch = thermostat + labelled + off_rule + "rule OFF -> ON when ";
  CHECK(number_after(synth(sketch + "?? > ?\n").policy, "ON when a > ") == Approx(7).margin(0.2));
  CHECK(contains(synth(sketch + "2 * ?? > 14 [m] soft 0.3\n").policy, "2 * a > 14 [m] soft 0.3"));
  CHECK(number_after(synth(sketch + "chance(if ?? then 0.9 else 0.005)\n").policy, "if a > ") ==
        Approx(6.9).margin(0.3));
}

TEST_CASE("a search hole fits into what is written round it") {
  const std::string sketch = thermostat + labelled + off_rule + "rule OFF -> ON when ";
  CHECK(number_after(synth(sketch + "b >= 0 and ??\n").policy, "b >= 0 and a > ") ==
        Approx(7).margin(0.2));
  CHECK(number_after(synth(sketch + "not (b < 0 or ??)\n").policy, "b < 0 or a < ") ==
        Approx(7).margin(0.2));
  CHECK(number_after(synth(sketch + "??(b > 0.5 soft 0.1)\n").policy, "ON when a > ") ==
        Approx(7).margin(0.2));
}

TEST_CASE("a search hole in a let serves every rule that names it") {
  const std::string policy =
      synth(thermostat + labelled +
            "let far = ??\nlet later = abs(a - 5)\n"
            "rule OFF -> ON when a > 5 and far\nrule ON -> OFF when a < 5 and far\n")
          .policy;
  CHECK(number_after(policy, "a > ") == Approx(7).margin(0.3));
  CHECK(number_after(policy, "a < ") == Approx(3).margin(0.3));
}

TEST_CASE("a switch that the data never shows keeps a slight chance, unless it is forbidden") {
  const std::string three = "actions OFF, ON, BROKEN\nepisode \"trial\"\ninput a [m]\n" + labelled;
  const std::string policy = synth(three + "rule OFF -> BROKEN when false\n" + all_open).policy;
  CHECK(policy.ends_with(" when chance(1e-06)\n"));
  for (const Rule& rule : compile_policy(parse(policy)).rules)
    CHECK((rule.from != 0 || rule.to != 2));
  CHECK(contains(
      synth(three + "rule ON -> BROKEN when a > 9 and ??\nrule * -> * when chance(0.05)\n").policy,
      "rule ON -> BROKEN when a > 9 and chance(1e-06)"));
}

TEST_CASE("a feature that is used twice gets a name") {
  const std::string sketch =
      "actions OFF, ON\nepisode \"trial\"\ninput a [m]\ninput b [m]\nlet sum = a + 30 * b\nlet "
      "noise = 30 * b\n"
      "features sum, noise\n" +
      labelled + "# The rules.\n" + all_open;
  const std::string policy = synth(sketch).policy;
  CHECK(contains(
      policy,
      "let sum_minus_noise = sum - noise\n\n# The rules.\nrule OFF -> ON when sum_minus_noise > "));
}

TEST_CASE("thresholds on a quotient of odd units are found and fitted in seconds") {
  const std::string sketch =
      "actions OFF, ON\nepisode \"trial\"\ninput a [m]\ninput b\nlet pace = (1 + b / 1000) * 36 "
      "[km/h]\nlet time = a / pace\nfeatures time\n" +
      labelled + off_rule + "rule OFF -> ON when ";
  for (const char* condition :
       {"??", "time > ? [s]", "time > ? [ms] soft ? [s]", "??(time > 0.1 [h*m/km] soft 0.01)"}) {
    const std::string policy = synth(sketch + condition + "\n").policy;
    INFO(policy);
    CHECK(number_after(policy, "ON when time > ") ==
          Approx(contains(condition, "[ms]") ? 700 : 0.7).epsilon(0.03));
    const Model model = compile_policy(parse(policy));
    const Comparison& found = model.rules[0].comparisons[0];
    CHECK(*model.graph.constant_value(*found.soft) * 3.6 == Approx(0.015).margin(0.008));
  }
}

TEST_CASE("a search hole that no rule reads is left as it starts") {
  const std::string policy =
      synth(thermostat + labelled + "features b\nlet unused = ??(b > 0.5 soft 0.1)\n" + all_open)
          .policy;
  CHECK(number_after(policy, "let unused = b > ") == 0.5);
}

TEST_CASE("synth states the clock's step") {
  std::string csv = "t,state\n";
  for (int i = 0; i < 50; ++i) csv += fmt::format("{},{}\n", 1700000000 + 0.02 * i, i / 10 % 2);
  const std::string policy =
      synth("actions A, B\ntime \"t\" [s]\n" + labelled + "rule * -> * when chance(?)\n", csv)
          .policy;
  CHECK(contains(policy, "time \"t\" [s]\nevery 0.02 [s]\n"));
  CHECK(number_after(policy, "B -> A when chance(") == Approx(0.1).margin(0.005));
}
