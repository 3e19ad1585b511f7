// Rules that hold on new data and mean what they say. All the recordings are synthetic.
#include <nlohmann/json.hpp>

#include "tests/synth/recordings.hpp"

using namespace pilot;
using namespace pilot::test;
using nlohmann::json;

namespace {

bool fires(double excess, Random& random) {
  return random.uniform() < 1 / (1 + std::exp(-excess / 0.1));
}

struct Signals {
  double x = 0;
  double y = 0;
  double noise = 0;
  double hum = 0;
};

// Four wandering columns. `next` gives the action from the one before, and may change the columns.
using Agent = std::function<size_t(size_t action, Signals& now, Random& random)>;

struct Recording {
  size_t frames = 5000;
  size_t episode = 500;
  double flipped = 0;
  size_t late = 0;
  uint64_t seed = 1;
};

std::string csv_of(const Agent& next, Recording how = {}) {
  Random random(how.seed);
  std::string csv = "trial,t,x,y,noise,hum,state,out\n";
  Signals hidden;
  std::vector<size_t> actions;
  for (size_t t = 0; t < how.frames; ++t) {
    for (double* value : {&hidden.x, &hidden.y, &hidden.noise, &hidden.hum})
      *value = 0.9 * *value + 0.436 * random.gaussian();
    Signals now = hidden;
    actions.push_back(next(t == 0 ? 0 : actions.back(), now, random));
    const size_t label =
        actions[t - std::min(t, how.late)] ^ (random.uniform() < how.flipped ? 1 : 0);
    csv += fmt::format("{},{:.1f},{:.3f},{:.3f},{:.3f},{:.3f},{},{:.3f}\n", t / how.episode,
                       0.1 * static_cast<double>(t), now.x, now.y, now.noise, now.hum, label,
                       20 * static_cast<double>(actions[t]) + random.gaussian());
  }
  return csv;
}

const std::string inputs = "episode \"trial\"\ninput x\ninput y\ninput noise\ninput hum\n";
const std::string two = "actions A, B\n" + inputs;

size_t two_thresholds(size_t action, Signals& now, Random& random) {
  return fires(action == 0 ? now.x - 1 : -1 - now.y, random) ? 1 - action : action;
}

// A mode that only shows afterwards, in how x shakes.
Agent shaking(const std::function<double(size_t action, size_t t, Random&)>& signal) {
  return [signal, t = size_t{0}](size_t action, Signals& now, Random& random) mutable {
    action = random.uniform() < 0.003 ? 1 - action : action;
    now.x = signal(action, t++, random);
    return action;
  };
}

std::string rules_of(const std::string& policy) {
  return policy.substr(policy.find(labelled) + labelled.size());
}

bool reads_noise(const std::string& policy) {
  const std::string found = policy.substr(policy.find("input hum") + 9);
  return contains(found, "noise") || contains(found, "hum");
}

}  // namespace

TEST_CASE("noise columns, wrong labels and short episodes leave the two true rules") {
  const Recording how = GENERATE(Recording{}, Recording{.seed = 2}, Recording{.flipped = 0.05},
                                 Recording{.episode = 5});
  const Synthesized result = synth(two + labelled + all_open, csv_of(two_thresholds, how));
  CHECK(number_after(result.policy, "rule A -> B when x > ") == Approx(1).margin(0.1));
  CHECK(number_after(result.policy, "rule B -> A when y < ") == Approx(-1).margin(0.1));
  CHECK(compile_policy(parse(result.policy)).size() == 2);
  CHECK(contains(result.err, "seem wrong") == (how.flipped > 0));
  CHECK_FALSE(contains(result.err, "no better"));
}

TEST_CASE("late labels bring in no other column") {
  const std::string policy =
      synth(two + labelled + all_open, csv_of(two_thresholds, {.episode = 5000, .late = 3})).policy;
  INFO(policy);
  CHECK_FALSE(reads_noise(policy));
  CHECK(contains(policy, "lag("));
}

TEST_CASE("a few long runs beside slow noise are not taken for modes") {
  const Agent agent = [](size_t action, Signals&, Random& random) {
    return random.uniform() < 0.008 ? 1 - action : action;
  };
  const Recording how{.frames = 1200, .episode = 1200, .seed = GENERATE(1U, 2U, 3U, 4U, 5U)};
  const json found =
      json::parse(synth(two + labelled + all_open, csv_of(agent, how), "--json").out);
  CHECK(found["read_as"] == "switches");
  CHECK(found["size"] == 0);
}

TEST_CASE("a base rate beside a threshold stays a chance") {
  const Agent agent = [](size_t action, Signals& now, Random& random) {
    return random.uniform() < (action == 1 ? 0.15 : now.x > 0.5 ? 0.6 : 0) ? 1 - action : action;
  };
  const std::string policy =
      synth(two + labelled + all_open, csv_of(agent, {.seed = GENERATE(1U, 2U, 3U)})).policy;
  CHECK(number_after(policy, "rule A -> B when x > ") == Approx(0.5).margin(0.05));
  CHECK(number_after(policy, " and chance(") == Approx(0.6).margin(0.08));
  CHECK(number_after(policy, "rule B -> A when chance(") == Approx(0.15).margin(0.03));
}

TEST_CASE("a smooth dependence is a rate by time, which stays bounded outside the data") {
  const Agent agent = [](size_t action, Signals& now, Random& random) {
    return random.uniform() < (action == 1 ? 0.2 : 0.01 * std::exp2(now.x / 0.8)) ? 1 - action
                                                                                  : action;
  };
  const std::string policy =
      synth(two + "time \"t\" [s]\n" + labelled + all_open, csv_of(agent, {.frames = 40'000}))
          .policy;
  CHECK(number_after(policy, "rule A -> B when hazard(") == Approx(6).margin(1.2));
  CHECK(number_after(policy, " [1/min] * doubling(clamp(x, ") == Approx(-2.3).margin(0.4));
  CHECK(std::stod(policy.substr(policy.find("))\n") - 3)) < 1);
  CHECK(compile_policy(parse(policy)).size() == 1);
}

TEST_CASE("a feature that is constant on all but a few frames is found") {
  const Agent agent = [](size_t action, Signals& now, Random& random) -> size_t {
    now.y = now.x - (random.uniform() < 0.002 ? 6 * random.uniform() : 0);
    return action == 0 ? now.x - now.y > 3 : random.uniform() > 0.2;
  };
  const std::string policy =
      synth(two + labelled + all_open, csv_of(agent, {.frames = 40'000})).policy;
  CHECK(number_after(policy, "rule A -> B when x - y > ") == Approx(3).margin(0.3));
}

TEST_CASE("a few runs whose end shows only later are followed by a plain threshold") {
  // A lamp comes on as someone enters, and goes off some frames after they leave.
  Random random(GENERATE(1, 2));
  std::string csv = "light,state\n";
  for (int run = 0; run < 36; ++run) {
    const size_t frames = 30 + random.below(400);
    const size_t lingers = 3 + random.below(12);
    for (size_t t = 0; t < frames; ++t) {
      const bool lit = run % 2 == 1 || (run > 0 && t < lingers);
      csv += fmt::format("{:.0f},{}\n", (lit ? 450 : 100) + 30 * random.gaussian(),
                         run % 2 == 1 ? "ON" : "OFF");
    }
  }
  const auto found = nlohmann::json::parse(
      synth("actions OFF, ON\ninput light\n" + labelled + all_open, csv, "--json").out);
  INFO(found["rules"]);
  CHECK(found["overall_kappa"] > 0.94);
  CHECK(found["size"] <= 3);
}

TEST_CASE("a column of 0 and 1 multiplies a rate") {
  Random random(4);
  std::string csv = "busy,state\n";
  bool on = false;
  for (int t = 0; t < 8000; ++t) {
    const bool busy = random.below(2) == 0;
    on ^= random.uniform() < (on ? 0.3 : busy ? 0.2 : 0.04);
    csv += fmt::format("{},{}\n", busy, on ? "ON" : "OFF");
  }
  const std::string policy =
      synth("actions OFF, ON\ninput busy\n" + labelled + all_open, csv).policy;
  CHECK(contains(policy, "busy > 0.5"));
  CHECK(!contains(policy, "doubling"));
}

TEST_CASE("modes that show only afterwards are followed by a window that nobody wrote") {
  const auto wave = [](size_t action, size_t t, Random& random) {
    return std::sin(static_cast<double>(t) * (action == 0 ? 0.3 : 1.1)) + 0.3 * random.gaussian();
  };
  const auto loud = [](size_t action, size_t, Random& random) {
    return (action == 0 ? 1 : 2) * random.gaussian();
  };
  const Agent agent = GENERATE(true, false) ? shaking(wave) : shaking(loud);
  const Scratch folder;
  folder.write("sketch.pilot", two + labelled + all_open);
  folder.write("data.csv", csv_of(agent, {.frames = 20'000, .episode = 4000}));
  folder.write("fresh.csv", csv_of(agent, {.frames = 20'000, .episode = 4000, .seed = 2}));
  const std::string call = "pilot synth sketch.pilot data.csv -o p.pilot --json";
  json found = json::parse(shell(folder, call).out);
  INFO(folder.read("p.pilot"));
  CHECK(found["read_as"] == "modes");
  CHECK(found["warnings"].empty());
  CHECK(found["front"].back()["overall_kappa"] == found["overall_kappa"]);
  CHECK_FALSE(reads_noise(folder.read("p.pilot")));
  CHECK(json::parse(shell(folder, "pilot eval p.pilot fresh.csv --json").out)["overall_kappa"] >
        0.85);
  const json timed = json::parse(shell(folder, call + " --read-as switches").out);
  CHECK(timed["read_as"] == "switches");
  CHECK(timed["total_log_likelihood"] > found["total_log_likelihood"]);
}

TEST_CASE("run follows the outputs through a switch that training never showed") {
  const auto ring = [](double leap) -> Agent {
    return [leap](size_t action, Signals& now, Random&) {
      return std::array{now.x, now.y, now.noise}[action] > 1 ? (action + 1) % 3
             : now.hum > leap                                ? (action + 2) % 3
                                                             : action;
    };
  };
  const Scratch folder;
  folder.write("sketch.pilot", "actions A, B, C\n" + inputs + labelled +
                                   "output out\nobserve *: out ~ normal(?, ?)\n" + all_open);
  folder.write("data.csv", csv_of(ring(infinity)));
  folder.write("fresh.csv", csv_of(ring(1.5)));
  const Outcome outcome = shell(
      folder,
      "pilot synth sketch.pilot data.csv -o p.pilot >log && pilot eval p.pilot fresh.csv --json");
  CHECK(json::parse(outcome.out)["decoded_accuracy"] > 0.99);
}

TEST_CASE("a ring of 64 actions gets 64 rules and one line for the rest") {
  std::string sketch = "actions S0";
  for (int a = 1; a < 64; ++a) sketch += fmt::format(", S{}", a);
  const Agent agent = [](size_t action, Signals& now, Random&) {
    return (action % 2 == 0 ? now.x : now.y) > 0.5 ? (action + 1) % 64 : action;
  };
  const std::string policy =
      synth(sketch + "\n" + inputs + "functions -\n" + labelled + all_open, csv_of(agent)).policy;
  INFO(policy);
  CHECK(std::ranges::count(rules_of(policy), '\n') == 65);
  CHECK(number_after(policy, "rule S63 -> S0 when y > ") == Approx(0.5).margin(0.02));
  CHECK_FALSE(reads_noise(policy));
}

TEST_CASE("rules that agree on a target are written, and counted, once") {
  const Agent agent = [](size_t action, Signals& now, Random&) -> size_t {
    return now.x > 1.2 ? 0 : now.x < -1.2 ? 1 : now.y > 1.5 && action != 2 ? 2 : action;
  };
  const std::string policy =
      synth("actions A, B, C\n" + inputs + labelled + all_open, csv_of(agent, {.frames = 12'000}))
          .policy;
  INFO(policy);
  CHECK(contains(policy, "rule * -> A when x > 1.2"));
  CHECK(compile_policy(parse("actions A, B, C\ninput x\nrule * -> A when x > 1 and x < 2\n"))
            .size() == 2);
}

TEST_CASE("a rule that differs from the others into its target stands above their `*`") {
  const Agent agent = [](size_t action, Signals& now, Random& random) -> size_t {
    if (action > 0) return (action == 3 ? now.y : now.x) > 1 ? 0 : action;
    return random.uniform() < 0.2 ? 1 + random.below(3) : 0;
  };
  const std::string sketch = "actions A, B, C, D\n" + inputs + labelled + all_open;
  const std::string policy = synth(sketch, csv_of(agent, {.frames = 12'000})).policy;
  INFO(policy);
  CHECK(number_after(policy, "rule D -> A when y > ") == Approx(1).margin(0.05));
  CHECK(number_after(policy, "rule * -> A when x > ") == Approx(1).margin(0.05));
  CHECK(compile_policy(parse(policy)).size() == 2);
}

TEST_CASE("a window in seconds is learned at the data's step") {
  const std::string rules = "rule A -> B when lag(x, 0.3 [s]) > ?\nrule B -> A when ??\n";
  const std::string policy = synth(two + "time \"t\" [s]\n" + labelled + rules,
                                   csv_of(two_thresholds, {.episode = 5000, .late = 3}))
                                 .policy;
  CHECK(number_after(policy, "[s]) > ") == Approx(1).margin(0.1));
  CHECK(number_after(policy, " soft ") == Approx(0.1).margin(0.04));
}
