// The figures of `eval` by group and by switch, and durations, against counts made by hand.
#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "tests/support/testing.hpp"

namespace pilot::test {

using nlohmann::json;

TEST_CASE("eval scores labels alone: in all, by group and by switch") {
  const Scratch folder;
  folder.write("p.pilot", R"(actions A, B
start A
label "a"
episode "trip"
group "who"
time "t" [ms]
input x
rule A -> B when chance(if x > 0 then 0.99 else 0.01)
rule B -> A when chance(if x > 0 then 0.01 else 0.99)
)");
  // Two frames late, one early, and missed; every way back is on time, or was never left.
  const std::string labels =
      "AABBBBAA"
      "AAABBAAA"
      "AAABBAAA";
  const std::string inputs =
      "00001100"
      "00111000"
      "00000000";
  std::string csv = "who,trip,t,x,a\n";
  for (size_t t = 0; t < labels.size(); ++t)
    csv += fmt::format("{},{},{},{},{}\n", t / 8 == 1 ? "bo" : "al", t / 8, 100 * t, inputs[t],
                       labels[t]);
  folder.write("d.csv", csv);
  const json found = json::parse(shell(folder, "pilot eval p.pilot d.csv --json").out);
  const auto total = [](double wrong, double frames) {
    return Approx(wrong * std::log(0.01) + (frames - wrong) * std::log(0.99));
  };
  CHECK(found["total_log_likelihood"].get<double>() == total(5, 24));
  CHECK(found["macro_f1"].get<double>() == Approx((30.0 / 35 + 8.0 / 13) / 2));
  REQUIRE(found["groups"].size() == 2);
  CHECK(found["groups"][0]["name"] == "al");
  CHECK(found["groups"][0]["total_log_likelihood"].get<double>() == total(4, 16));
  CHECK(found["groups"][1]["accuracy"] == 0.875);
  CHECK(found["switches"][0] == json{{"from", "A"},
                                     {"to", "B"},
                                     {"count", 3},
                                     {"caught", 2},
                                     {"median_delay_frames", 0.5},
                                     {"median_delay_seconds", 0.05}});
  CHECK(found["switches"][1]["caught"] == 2);
  CHECK(found["switches"][1]["median_delay_frames"] == 0);
  CHECK(contains(shell(folder, "pilot eval p.pilot d.csv").out,
                 "A -> B         3       2        0.05 s"));
}

TEST_CASE("simulate compares durations, with labels alone or with outputs alone") {
  const Scratch folder;
  const std::string rules =
      "actions A, B\nstart A\ntime \"t\" [s]\nrule A -> B when dwell(40) > 29.5\nrule B -> A when "
      "chance(0.5)\n";
  folder.write("labels.pilot", rules);
  folder.write("outputs.pilot",
               rules + "output y\nobserve A: y ~ normal(0, 0.1)\nobserve B: y ~ normal(1, 0.1)\n");
  std::string csv = "t,y,a\n";
  for (int t = 1; t < 3200; ++t) {
    const int action = t % 32 < 30 ? 0 : 1;
    csv +=
        fmt::format("{:.1f},{},{}\n", t / 10.0, action, t == 100 ? "NA" : std::to_string(action));
  }
  folder.write("d.csv", csv);
  const auto durations = [&](const std::string& call) {
    return json::parse(shell(folder, "pilot simulate --figures --json " + call).out)["durations"];
  };
  const json found = durations("labels.pilot d.csv --label a");
  CHECK(found["unit"] == "s");
  const json& a = found["actions"]["A"];
  CHECK(a["recorded"]["visits"] == 98);
  CHECK(a["recorded"]["mean"].get<double>() == Approx(3));
  CHECK(a["simulated"]["mean"].get<double>() == Approx(3));
  CHECK(a["simulated"]["over"]["2"] == 1);
  const json& b = found["actions"]["B"];
  CHECK(b["recorded"]["under"]["0.2"] == 0);
  CHECK(b["recorded"]["over"]["0.2"] == 0);
  CHECK(b["simulated"]["under"]["0.2"].get<double>() == Approx(0.5).margin(0.03));
  CHECK(b["simulated"]["over"]["0.2"].get<double>() == Approx(0.25).margin(0.03));

  const json hidden = durations("outputs.pilot d.csv --rollouts 2");
  CHECK(hidden["recorded_from"] == "outputs");
  CHECK(hidden["actions"]["A"]["recorded"]["visits"] == 99);
  CHECK(contains(shell(folder, "pilot simulate labels.pilot d.csv --figures --label a").out,
                 "under 0.2"));
  CHECK(contains(shell(folder, "pilot simulate labels.pilot d.csv --figures").err, "no labels"));
}

}  // namespace pilot::test
