// What `observe A: y ~ ??` becomes, on synthetic data.
#include "tests/synth/signals.hpp"

using namespace pilot;
using namespace pilot::test;

namespace {

std::string found(const std::string& csv, const std::string& unit = "") {
  return synth(hidden_sketch("A, B", "??", unit), csv).policy;
}

double poisson(Random& random, double mean) {
  double count = 0;
  double time = -std::log(random.uniform());
  while (time < mean) {
    time -= std::log(random.uniform());
    count += 1;
  }
  return count;
}

}  // namespace

TEST_CASE("counts get a Poisson law") {
  const std::string policy =
      found(signal(2, [](Frame f) { return poisson(f.random, 0.1 + 2 * f.action); }));
  CHECK(law_of(policy, "A").starts_with("poisson("));
  CHECK(arguments(policy, "A")[0] == Approx(0.1).margin(0.04));
  CHECK(arguments(policy, "B")[0] == Approx(2.1).margin(0.15));
  CHECK(number_after(policy, "A -> B when chance(") == Approx(0.025).margin(0.012));

  const std::string rate = found(
      signal(2, [](Frame f) { return poisson(f.random, std::exp(2 * f.action + 0.5 * f.x)); }));
  CHECK(law_of(rate, "B").starts_with("poisson(exp("));
  CHECK(arguments(rate, "B")[1] == Approx(0.5).margin(0.05));
}

TEST_CASE("a spread follows the recent steps where they tell it") {
  Random random(1);
  std::string csv = "y\n";
  double y = 0;
  double swing = 1;
  for (int t = 0; t < 4000; ++t) {
    const double step = std::hypot(0.2, 1.2 * swing) * random.gaussian();
    swing += (std::fabs(step) - swing) / 16;
    csv += fmt::format("{}\n", y += step);
  }
  const std::string policy = synth("actions A\noutput y\nobserve A: y ~ ??\n", csv).policy;
  CHECK(contains(law_of(policy, "A"), " * y_swing)"));
  CHECK(number_after(policy.substr(policy.find("hypot(")), ", ") == Approx(1.2).margin(0.15));
}

TEST_CASE("chosen tails have a variance, and written ones are as heavy as the data's") {
  Random random(1);
  std::string csv = "y\n";
  for (int t = 0; t < 2000; ++t) csv += fmt::format("{}\n", random.gaussian() / random.gaussian());
  const auto freedom = [&](const std::string& law) {
    return arguments(synth("actions A\noutput y\nobserve A: y ~ " + law + "\n", csv).policy, "A")
        .back();
  };
  CHECK(freedom("??") == 2);
  CHECK(freedom("student_t(?, ?, ?)") == Approx(1).margin(0.1));
}

TEST_CASE("a clamp just above 0 gets no law whose spread is relative") {
  const auto clamped = [](Frame f) {
    return std::round(100 * std::max(900 * f.action + 60 * f.random.gaussian() - 100, 1.0)) / 100;
  };
  const std::string policy = found(signal(2, clamped));
  CHECK_FALSE(contains(policy, "lognormal"));
  CHECK_FALSE(contains(policy, "gamma"));
}

TEST_CASE("an outcome that training never showed stays possible") {
  const std::string policy =
      synth("actions A\noutput y\nobserve A: y ~ gamma(2, 1, ?)\n", "y\n1\n2\n3\n2\n").policy;
  CHECK(number_after(policy, "gamma(2, 1, ") == Approx(0.002).margin(0.0015));
}

TEST_CASE("a heading about north gets a circular law") {
  const auto heading = [](Frame f) {
    return std::fmod(170 + 185 * f.action + 13 * f.random.gaussian(), 360);
  };
  const std::string policy = found(signal(2, heading), " [deg]");
  CHECK(law_of(policy, "B").starts_with("von_mises("));
  CHECK(arguments(policy, "B")[0] == Approx(355).margin(1.5));
  CHECK(arguments(policy, "B")[1] == Approx(19.4).margin(3));
}

TEST_CASE("tails, skew, zeros and codes each get their family") {
  const auto family = [](const std::function<double(Frame)>& output) {
    const std::string law = law_of(found(signal(2, output)), "B");
    return law.substr(0, law.find('('));
  };
  const auto wait = [](Frame f) {
    return -std::log(f.random.uniform() * f.random.uniform()) * (1 + 9 * f.action);
  };
  CHECK(family([](Frame f) { return 100 + 10 * f.action + f.random.gaussian(); }) == "normal");
  CHECK(family([](Frame f) {
          const double z = f.random.gaussian();
          return 20 * f.action + z / std::sqrt(-std::log(f.random.uniform()));
        }) == "student_t");
  CHECK(family([](Frame f) { return std::exp(4 * f.action + f.random.gaussian()); }) ==
        "lognormal");
  CHECK(family(wait) == "gamma");
  CHECK(family([&](Frame f) { return f.random.below(4) == 0 ? 0 : wait(f); }) == "gamma");
  CHECK(family([](Frame f) { return f.random.uniform() < 0.1 + 0.8 * f.action ? 1 : 0; }) ==
        "bernoulli");
  CHECK(family([](Frame f) { return f.random.below(3) == 0 ? 5 : 2 + 5 * f.action; }) ==
        "categorical");
}

TEST_CASE("a mean may be the previous value, a pull toward a target, or a line") {
  const std::string pulled = found(signal(2, [](Frame f) {
    return f.action == 0 ? f.last + 0.1 * f.random.gaussian()
                         : f.last + 0.5 * (20 - f.last) + 2 * f.random.gaussian();
  }));
  const bool first_holds = law_of(pulled, "A").starts_with("normal(y_last, ");
  CHECK(law_of(pulled, first_holds ? "A" : "B").starts_with("normal(y_last, "));
  CHECK(arguments(pulled, first_holds ? "B" : "A")[0] == Approx(0.5).margin(0.08));
  CHECK(arguments(pulled, first_holds ? "B" : "A")[1] == Approx(20).margin(0.5));

  const auto line =
      signal(2, [](Frame f) { return f.action * (30 - 2 * f.x) + f.random.gaussian(); });
  for (const char* unit : {"", " [m]", " [%]"}) {
    std::string sketch = hidden_sketch("A, B", "??", unit);
    const std::string policy =
        synth(sketch.insert(sketch.find("\noutput"), " [km/h]"), line).policy;
    CAPTURE(policy);
    CHECK(arguments(policy, "A").size() == 2);
    CHECK(arguments(policy, "B")[0] == Approx(30).margin(0.2));
    CHECK(arguments(policy, "B")[1] == Approx(2).margin(0.15));
  }
}

TEST_CASE("a law that reads the past stays finite where there is none") {
  const auto walk = [](Frame f) { return f.last + (0.1 + f.action) * f.random.gaussian(); };
  const Scratch folder;
  folder.write("p.pilot", found(signal(2, walk)));
  REQUIRE(contains(folder.read("p.pilot"), "y_last"));
  folder.write("gaps.csv", signal(2, walk, 2000, [](size_t t) { return t % 100 < 10; }));
  CHECK(number_after(shell(folder, "pilot eval p.pilot gaps.csv --json").out,
                     "\"log_likelihood\": ") > -1);
  const Outcome drawn = shell(folder, "pilot simulate p.pilot gaps.csv --frames 30");
  CHECK(drawn.status == 0);
  CHECK_FALSE(contains(drawn.out, ",\n"));
}

TEST_CASE("a law that is given stays, and a number in a law may be searched for") {
  const auto csv =
      signal(2, [](Frame f) { return f.action * (10 + 3 * f.x) + f.random.gaussian(); });
  const std::string head =
      "actions A, B\ninput x\nlet z = lag(x, 5)\noutput y\nobserve A: y ~ normal(0, 1)\n";
  for (const char* law : {"??", "??(normal(?, ?))", "normal(? + ? * ??, ?)"}) {
    const std::string policy =
        synth(head + "observe B: y ~ " + law + "\nrule * -> * when chance(?)\n", csv).policy;
    CHECK(law_of(policy, "A") == "normal(0, 1)");
    CHECK(contains(law_of(policy, "B"), " * x, "));
  }
}
