// Data that is odd, scaled or says nothing.
#include "tests/synth/recordings.hpp"

using namespace pilot;
using namespace pilot::test;

namespace {

const std::string hidden =
    "actions A, B, C\nepisode \"trial\"\ninput x\noutput y\nobserve *: y ~ normal(?, ?)\n";

std::string csv_of(size_t frames, const std::function<std::string(size_t, Random&)>& row) {
  Random random(7);
  std::string csv = "trial,x,y\n";
  for (size_t t = 0; t < frames; ++t) csv += row(t, random) + "\n";
  return csv;
}

// Gives what it wrote to standard error.
std::string check_finite(const std::string& sketch, const std::string& csv) {
  const Synthesized result = synth(sketch, csv, "--json");
  INFO(result.policy << result.out);
  CHECK_NOTHROW(compile_policy(parse(result.policy)));
  CHECK(std::isfinite(number_after(result.out, "\"total_log_likelihood\": ")));
  return result.err;
}

}  // namespace

TEST_CASE("degenerate data gives a finite policy and a note") {
  const std::string rules = GENERATE(as<std::string>{}, all_open, "rule * -> * when x > ?\n");
  const auto constant = [](size_t, Random&) { return "0,1,2"; };
  CHECK(contains(check_finite(hidden + rules, csv_of(200, constant)), "floor"));
  const auto stretches = [](size_t t, Random& r) {
    return fmt::format("0,{},{}", r.uniform(), t / 50 % 2 == 0 ? 0 : 1 + r.uniform());
  };
  CHECK(contains(check_finite(hidden + rules, csv_of(400, stretches)), "floor"));
  const auto lone_rows = [](size_t t, Random& r) {
    return fmt::format("{},{},{}", t, r.uniform(), t % 3 * 5 + r.uniform());
  };
  CHECK(contains(check_finite(hidden + rules, csv_of(5, lone_rows)), "never seems to change"));
  check_finite(hidden + rules, "trial,x,y\n0,1,2\n");
  check_finite(hidden + rules, "trial,x,y\n0,,\n0,,\n");
}

TEST_CASE("an unvisited action, a constant column and rare switches are each noted") {
  const std::string sketch =
      "actions A, B, C\ninput x\noutput y\nobserve A: y ~ normal(0, 1)\n"
      "observe B: y ~ normal(9, 1)\nobserve C: y ~ normal(50, 1)\n" +
      all_open;
  const auto three = [](size_t t, Random& r) {
    return fmt::format("0,4,{}", t / 2500 % 2 * 9 + r.uniform());
  };
  const std::string notes = check_finite(sketch, csv_of(10'000, three));
  CHECK(contains(notes, "no frame seems to be in C"));
  CHECK(contains(notes, "never changes in the data: x"));
  CHECK(contains(notes, "about 3 switches"));
}

TEST_CASE("pure noise yields no threshold") {
  const std::string sketch =
      "actions OFF, ON\nepisode \"trial\"\ninput b [m]\nlet c = lag(b, 7)\nlet d = mean(b, 30)\n";
  const uint64_t seed = GENERATE(1, 2, 3);
  const Synthesized result =
      synth(sketch + (seed == 1 ? observed : labelled) + all_open, thermostat_csv(1500, 1, seed));
  CHECK(compile_policy(parse(result.policy)).size() == 0);
  CHECK(contains(result.err, "no better than the baseline"));
}

TEST_CASE("scaled data learns the same rules") {
  const std::string plain = synth(thermostat + observed + all_open).policy;
  for (const double scale : {1e-6, 1e6}) {
    const std::string scaled =
        synth(thermostat + observed + all_open, thermostat_csv(1500, scale)).policy;
    for (const char* lead : {"ON when a > ", "OFF when a < ", " soft "}) {
      CHECK(number_after(scaled, lead) == Approx(number_after(plain, lead) * scale).epsilon(1e-9));
    }
  }
}

TEST_CASE("a switch at one row of a Unix clock is found, printed and exported exactly") {
  const std::string rule = GENERATE(as<std::string>{}, all_open, "rule A -> B when x > ?\n");
  const std::string evidence =
      GENERATE(as<std::string>{}, "label \"y\"\n",
               "output y\nobserve A: y ~ normal(0, 0.1)\nobserve B: y ~ normal(1, 0.1)\n");
  const Scratch folder;
  folder.write("sketch.pilot",
               "actions A, B\nepisode \"trial\"\nstart A\ninput x [s]\n" + evidence + rule);
  folder.write("data.csv", csv_of(8000, [](size_t t, Random&) {
                 return fmt::format("{},{:.2f},{}", t / 2000,
                                    1700000000 + 0.01 * static_cast<double>(t % 2000),
                                    t % 2000 < 1237 ? 0 : 1);
               }));
  const Outcome outcome = shell(folder,
                                "pilot synth sketch.pilot data.csv -o p.pilot >/dev/null && "
                                "pilot export p.pilot -o p.h --verify data.csv >/dev/null && "
                                "pilot run p.pilot data.csv --mode policy");
  INFO(outcome.err << folder.read("p.pilot"));
  CHECK(outcome.status == 0);
  CHECK(contains(outcome.out, ",1236,A,"));
  CHECK(contains(outcome.out, ",1237,B,"));
  CHECK(number_after(folder.read("p.pilot"), "x > ") ==
        Approx(1700000012.365).epsilon(0).margin(0.005));
}

TEST_CASE("a labelled switch that the sketch forbids is reported") {
  const Synthesized result = synth(thermostat + labelled + "rule OFF -> ON when a > ?\n");
  CHECK(contains(result.err, "impossible, first ON -> OFF at data.csv:"));
  CHECK(number_after(result.policy, "a > ") == Approx(7).margin(0.2));
}

TEST_CASE("actions keep their meaning from seed to seed") {
  const std::string sketch =
      thermostat + "output y\nobserve OFF: y ~ normal(?(2), ?)\nobserve ON: y ~ normal(?(1), ?)\n" +
      all_open;
  for (const char* seed : {"--seed 1", "--seed 2"}) {
    CHECK(number_after(synth(sketch, thermostat_csv(), seed).policy, "OFF: y ~ normal(") ==
          Approx(3).margin(0.2));
  }
}
