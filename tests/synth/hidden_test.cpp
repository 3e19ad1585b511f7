// The fit of hidden actions, on synthetic data.
#include "benchmarks/support/hidden.hpp"

#include "runtime/eval/parallel.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/synthesize.hpp"
#include "tests/synth/signals.hpp"

using namespace pilot;
using namespace pilot::test;

namespace {

double fit_of(const Model& policy, const Table& table) {
  return joint_log_likelihood(policy, table, replay(policy, table)) /
         static_cast<double>(table.frames());
}

}  // namespace

TEST_CASE("planted hidden actions are fitted as well as by the truth") {
  const auto kind = static_cast<bench::HiddenKind>(GENERATE(0, 1, 2, 3, 4));
  const size_t actions = GENERATE(3, 6);
  const bench::Hidden hidden = bench::plant_hidden(actions, kind, actions, 400 * actions);
  const double truth = fit_of(compile_policy(parse(hidden.truth)), hidden.table);
  for (const std::string& sketch : {hidden.bare, hidden.open}) {
    const Synthesis found = synthesize(compile(parse(sketch)), hidden.table);
    INFO(hidden.truth << found.text);
    CHECK(fit_of(found.policy, hidden.table) > truth - 0.002);
  }
}

TEST_CASE("hidden actions come out the same on any number of threads") {
  const bench::Hidden hidden = bench::plant_hidden(2, bench::HiddenKind::Autoregression, 4, 5000);
  std::array<std::string, 2> texts;
  for (const size_t threads : {1, 2}) {
    with_threads(threads, [&] {
      texts[threads - 1] = synthesize(compile(parse(hidden.open)), hidden.table).text;
    });
  }
  CHECK(texts[0] == texts[1]);
}

TEST_CASE("actions that the sketch does not tell apart rise by level, or else by spread") {
  const std::string law = GENERATE(as<std::string>{}, "normal(?, ?)", "??");
  const auto levels = signal(3, [](Frame f) { return 50 - 20 * f.action + f.random.gaussian(); });
  const std::string by_level = synth(hidden_sketch("A, B, C", law), levels).policy;
  CHECK(arguments(by_level, "A")[0] == Approx(10).margin(0.2));
  CHECK(arguments(by_level, "B")[0] == Approx(30).margin(0.2));
  const auto spreads =
      signal(3, [](Frame f) { return std::pow(4, -f.action) * f.random.gaussian(); });
  const std::string by_spread = synth(hidden_sketch("A, B, C", law), spreads).policy;
  CHECK(arguments(by_spread, "A")[1] == Approx(0.0625).epsilon(0.1));
  CHECK(arguments(by_spread, "C")[1] == Approx(1).epsilon(0.1));
}

TEST_CASE("the rules say which action is which") {
  SECTION("by the switches that they allow") {
    const auto csv = signal(4, [](Frame f) {
      return std::array{0, 20, 10, 30}[static_cast<size_t>(f.action)] + f.random.gaussian();
    });
    const Synthesized ring = synth(
        "actions A, B, C, D\noutput y\nobserve *: y ~ normal(?, ?)\nrule A -> B when chance(?)\n"
        "rule B -> C when chance(?)\nrule C -> D when chance(?)\nrule D -> A when chance(?)\n",
        csv, "--json");
    CHECK(number_after(ring.out, "\"log_likelihood\": ") > -1.6);
  }
  SECTION("by what they read") {
    const std::string policy = synth(thermostat +
                                     "output y\nobserve *: y ~ normal(?, ?)\n"
                                     "rule OFF -> ON when a < ?\nrule ON -> OFF when a > ?\n")
                                   .policy;
    CHECK(arguments(policy, "OFF")[0] == Approx(3).margin(0.2));
  }
}

TEST_CASE("a line in a feature far from zero is fitted") {
  const auto csv = signal(2, [](Frame f) {
    f.x += 1e6;
    return (f.action == 0 ? 3 : -2) * (f.x - 1e6) + f.random.gaussian();
  });
  const std::string policy = synth(hidden_sketch("A, B", "normal(? + ? * x, ?)"), csv).policy;
  for (const char* action : {"A", "B"})
    CHECK(arguments(policy, action).back() == Approx(1).margin(0.1));
}

TEST_CASE("an action too many is reported") {
  const auto csv = signal(2, [](Frame f) { return 6 * f.action + f.random.gaussian(); });
  CHECK(contains(synth(hidden_sketch("A, B, C", "normal(?, ?)"), csv).err, "hardly tell"));
  CHECK(synth(hidden_sketch("A, B", "normal(?, ?)"), csv).err.empty());
}

TEST_CASE("an action that comes only late in a long recording is found") {
  const auto csv = signal(
      2, [](Frame f) { return (f.index > 27'000 ? 40 : 5 * f.action) + f.random.gaussian(); },
      30'000);
  const std::string policy = synth(hidden_sketch("A, B, C", "normal(?, ?)"), csv).policy;
  CHECK(arguments(policy, "B")[0] == Approx(5).margin(0.1));
  CHECK(arguments(policy, "C")[0] == Approx(40).margin(0.1));
}

TEST_CASE("the chances of the first action are fitted beside searched rules") {
  Random random(5);
  std::string csv = "trial,x,y,state\n";
  for (size_t t = 0; t < 4000; ++t) {
    const bool on = (t / 40 % 5 == 0) != (t % 40 >= 25);
    csv += fmt::format("{},{},{},{}\n", t / 40, random.gaussian(), (on ? 1 : 0) + random.gaussian(),
                       on ? "B" : "A");
  }
  const std::string sketch =
      "actions A, B\nepisode \"trial\"\nstart ?\ninput x\noutput y\nobserve *: y ~ ??\n";
  CHECK(number_after(synth(sketch + labelled + all_open, csv).policy, "start A = ") ==
        Approx(0.8).margin(0.02));
}

TEST_CASE("one wild cell changes no level, and its row is named") {
  const std::string law = GENERATE(as<std::string>{}, "normal(?, ?)", "??");
  // Far outside all other values, or between the levels.
  const double wild = GENERATE(65535, -1e30, 500);
  const auto csv = signal(
      2, [&](Frame f) { return f.index == 700 ? wild : 1000 * f.action + f.random.gaussian(); });
  const Synthesized result = synth(hidden_sketch("A, B", law), csv, "--json");
  CHECK(contains(result.err, "data.csv:702"));
  CHECK(number_after(result.out, "\"log_likelihood\": ") > -1.6);
  for (const char* action : {"A", "B"}) {
    REQUIRE(arguments(result.policy, action).size() == 2);
    CHECK(arguments(result.policy, action)[1] == Approx(1).margin(0.1));
  }
}

TEST_CASE("one wild cell changes no rule") {
  std::string csv = thermostat_csv();
  const std::string sketch = thermostat + labelled + "output y\nobserve *: y ~ ??\n" + all_open;
  const size_t row = csv.find("\n2,") + 1;
  const size_t end = csv.rfind(',', csv.find('\n', row));
  const size_t begin = csv.rfind(',', end - 1) + 1;
  const std::string policy = synth(sketch, csv.replace(begin, end - begin, "65535")).policy;
  CHECK(contains(policy, "output y missing 65535\n"));
  CHECK(number_after(policy, "OFF -> ON when a > ") == Approx(7).margin(0.2));
  CHECK(compile_policy(parse(policy)).size() == 2);
}

TEST_CASE("a wild cell in a feature does not bend a line") {
  const std::string law = GENERATE(as<std::string>{}, "normal(? + ? * x, ?)", "??");
  const auto csv = signal(2, [](Frame f) {
    const double y = 20 * f.action + 3 * f.x + f.random.gaussian();
    if (f.index == 300) f.x = 1e5;
    return y;
  });
  const std::string policy = synth(hidden_sketch("A, B", law), csv).policy;
  CHECK(arguments(policy, "A")[1] == Approx(3).margin(0.15));
}

TEST_CASE("a rare value that the sketch expects is not wild") {
  const auto csv =
      signal(2, [](Frame f) { return (f.index % 1000 == 5 ? 900 : 0) + f.random.gaussian(); });
  const Synthesized result = synth(
      "actions A, B\noutput y\nobserve A: y ~ normal(?, ?)\nobserve B: y ~ normal(900, 1)\n"
      "rule * -> * when chance(?)\n",
      csv);
  CHECK_FALSE(contains(result.policy, "missing"));
}

TEST_CASE("no spread shrinks onto a clamped, a stuck or a rounded value") {
  const auto narrowest = [](const std::string& law, const std::string& csv) {
    const std::string policy = synth(hidden_sketch("A, B, C", law), csv).policy;
    double least = infinity;
    for (const char* action : {"A", "B", "C"})
      least = std::min(least, arguments(policy, action).back());
    return least;
  };
  const auto clamped = [](Frame f) { return std::min(4 * f.action + f.random.gaussian(), 4.3); };
  CHECK(narrowest("normal(?, ?)", signal(2, clamped)) > 0.25);
  const auto stuck = [](Frame f) {
    return f.last + (f.index % 100 < 20 ? 0 : f.random.gaussian());
  };
  CHECK(narrowest("normal(prev(y, 0), ?)", signal(2, stuck)) > 0.25);
  const auto rounded = [](Frame f) { return std::round(4 * f.action + 0.6 * f.random.gaussian()); };
  CHECK(narrowest("normal(?, ?)", signal(2, rounded)) >= 0.5);
}
