// The search finds rules that read the time in an action. All the recordings are synthetic.
#include <nlohmann/json.hpp>

#include "tests/synth/recordings.hpp"

using namespace pilot;
using namespace pilot::test;
using nlohmann::json;

namespace {

// The chance of leaving an action, from it, its age and x.
using Leaving = std::function<double(bool on, double age, double x)>;

// Columns trial, x, noise, y (0 or 3, with noise) and state, of which a share is left out.
std::string csv_of(const Leaving& leaving, size_t frames, double hidden = 0) {
  Random random(1);
  std::string csv = "trial,x,noise,y,state\n";
  bool on = false;
  double age = 0;
  for (size_t t = 0; t < frames; ++t) {
    const double x = 2 * random.uniform() - 1;
    const double noise = random.uniform();
    if (t % 1000 == 0) {
      on = false;
      age = 1;
    } else if (random.uniform() < leaving(on, age++, x)) {
      on = !on;
      age = 1;
    }
    const double y = (on ? 3 : 0) + 0.8 * random.gaussian();
    csv += fmt::format("{},{:.3f},{:.3f},{:.3f},{}\n", t / 1000, x, noise, y,
                       random.uniform() < hidden ? ""
                       : on                      ? "ON"
                                                 : "OFF");
  }
  return csv;
}

double above(double x, double threshold, double width) {
  return 1 / (1 + std::exp((threshold - x) / width));
}

double timer(bool on, double age, double x) {
  return on ? above(age, 20, 1.5) : above(x, 0.8, 0.03);
}

const std::string head = "actions OFF, ON\nepisode \"trial\"\ninput x\ninput noise\n";

}  // namespace

TEST_CASE("with no features line a timer is found, from labels, some labels or none") {
  const double hidden = GENERATE(0, 0.5, 1);
  const std::string evidence = hidden == 1 ? observed : labelled;
  const std::string policy = synth(head + evidence + all_open, csv_of(timer, 6000, hidden)).policy;
  INFO(policy);
  CHECK(number_after(policy, "rule ON -> OFF when dwell(100) > ") == Approx(20).margin(0.7));
  CHECK(number_after(policy.substr(policy.find("dwell")), " soft ") == Approx(1.5).margin(0.4));
  CHECK(number_after(policy, "rule OFF -> ON when x > ") == Approx(0.8).margin(0.03));
  CHECK(compile_policy(parse(policy)).size() == 2);
}

TEST_CASE("constant rates get no dwell") {
  const auto constant = [](bool on, double, double) { return on ? 0.1 : 0.03; };
  const std::string policy =
      synth(head + GENERATE(labelled, observed) + all_open, csv_of(constant, 8000)).policy;
  CHECK_FALSE(contains(policy, "dwell"));
}

TEST_CASE(
    "a rate that falls with the time in an action is a power of it, and one that jumps a step") {
  const auto leaving = [](bool on, double age, double x) {
    return -std::expm1(on ? -0.4 * std::pow(age, -0.7)
                          : -0.03 * (x > 0.5 ? 4 : 1) * std::exp2(age / 30));
  };
  const std::string sketch = head + labelled + "features dwell(200), x, noise\n";
  const std::string csv = csv_of(leaving, 60'000);
  const Synthesized found = synth(sketch + all_open, csv, "--json");
  INFO(found.policy);
  const size_t power = found.policy.find("power(dwell(200)");
  REQUIRE(power != std::string::npos);
  CHECK(number_after(found.policy.substr(power), ", ") == Approx(-0.7).margin(0.06));
  CHECK(number_after(found.policy, " * times(") == Approx(4).margin(0.6));
  CHECK(number_after(found.policy, ", x > ") == Approx(0.5).margin(0.05));
  CHECK(json::parse(found.out)["size"] == 3);

  // A search that starts from these rules reads them as it wrote them.
  const Synthesized again = synth(found.policy, csv, "--repair all --json");
  CHECK(json::parse(again.out)["size"] == 3);
  CHECK(contains(again.policy, "power(dwell(200)"));
  CHECK(json::parse(again.out)["total_log_likelihood"].get<double>() ==
        Approx(json::parse(found.out)["total_log_likelihood"].get<double>()).margin(3));
}

TEST_CASE("a search starts from an age that is compared with a time") {
  std::string csv = "t,a\n";
  for (int t = 0; t < 600; ++t) csv += fmt::format("{},{}\n", t / 10.0, t % 20 < 13 ? "A" : "B");
  const Synthesized found = synth(
      "actions A, B\nstart A = 1\nlabel \"a\"\ntime \"t\" [s]\nevery 0.1 [s]\n"
      "rule A -> B when dwell(20) > 12.5 soft 0.05\n"
      "rule B -> A when dwell(2 [s]) > 0.65 [s] soft 0.01 [s]\n",
      csv, "--repair rules --json");
  CHECK(number_after(found.out, "\"accuracy\": ") == 1);
}

TEST_CASE("short glances are not taken for wrong labels") {
  Random random(3);
  std::string csv = "x,a\n";
  for (int glance = 0; glance < 400; ++glance) {
    size_t frames = 1;
    const size_t odds = glance % 2 == 0 ? 2 : 30;
    while (random.below(odds) != 0) ++frames;
    for (size_t t = 0, road = 20 + random.below(60); t < road + frames; ++t)
      csv += fmt::format("{},{}\n", random.uniform(), t < road ? "ROAD" : "AWAY");
  }
  const Synthesized found =
      synth("actions ROAD, AWAY\nlabel \"a\"\ninput x\nrule * -> * when ??\n", csv, "--json");
  CHECK(number_after(found.out, "\"label_noise\": ") == 0);
  CHECK(contains(found.policy.substr(found.policy.find("rule AWAY -> ROAD")), "dwell("));
}

TEST_CASE("labels cannot be read as modes where the sketch names dwell") {
  const Scratch folder;
  folder.write("sketch.pilot", head + labelled + "features dwell(50), x\n" + all_open);
  folder.write("data.csv", csv_of(timer, 1000));
  const Outcome outcome =
      shell(folder, "pilot synth sketch.pilot data.csv -o p.pilot --read-as modes");
  CHECK(outcome.status != 0);
  CHECK(contains(outcome.err, "no `dwell`"));
}
