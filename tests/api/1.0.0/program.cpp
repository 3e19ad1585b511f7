// Uses all of release 1.0.0's interface, as its manual describes it. Do not bring it up to date.
#include <cmath>
#include <cstdio>
#include <pilot/pilot.hpp>

namespace {

int failures = 0;

void expect(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what);
  ++failures;
}

// Recordings have none of its episode and label columns, and label by position, not by code.
const char* const sketch = R"(actions GO = 7, STOP = "halt"
episode "trip"
label "mode"
start GO
input gap [m] from "gap_m"
input light
rule GO -> STOP when gap < ?
rule STOP -> GO when light == "green"
)";

pilot::Recording drive(int shift) {
  pilot::Recording made;
  for (int t = 0, stopped = 0; t < 300; ++t) {
    const double gap = t % 41 == 40 ? NAN : (t * 7 + shift) % 20;
    const bool green = t % 5 == 0;
    stopped = stopped != 0 ? !green : gap < 4.5;
    made.numbers["gap_m"].push_back(gap);
    made.texts["light"].emplace_back(green ? "green" : "red");
    made.labels.push_back(stopped);
  }
  return made;
}

}  // namespace

int main() try {
  const std::vector<pilot::Recording> drives{drive(0), drive(3)};
  pilot::SearchOptions options{1, 1, 10, [] { return false; }};
  const auto [policy, interrupted, notes] =
      pilot::Sketch::parse(sketch).synthesize(drives, options);
  expect(!interrupted && notes.empty(), "the search ends by itself");
  expect(policy.text().find("gap < 4.") != std::string::npos, "it finds the threshold");
  expect(policy.actions() == std::vector<std::string>{"GO", "STOP"}, "the actions");
  expect(policy.c_header("car", true).find("car_step") != std::string::npos, "the C");

  const pilot::Policy copy = pilot::Policy::parse(policy.text(), "copy");
  const auto [actions, probabilities, episodes, remarks] = copy.run(drives, pilot::Belief::Viterbi);
  expect(std::vector(actions.begin() + 300, actions.end()) == drives[1].labels, "the run");
  expect(probabilities.size() == 1200 && remarks.empty(), "its probabilities");
  expect(episodes == std::vector<std::size_t>{0, 300}, "its episodes");

  const auto [frames, figures, kappa, warnings] = copy.evaluate(drives);
  expect(frames == 600 && figures.at("accuracy") == 1 && kappa.at("STOP") == 1 && warnings.empty(),
         "the figures");

  std::string message;
  try {
    copy.evaluate(pilot::Files{{"no such file"}, "mode"});
  } catch (const pilot::Error& error) {
    message = error.what();
  }
  expect(message.find("no such file") != std::string::npos, "an error");
  expect(pilot::version()[0] == '1', "the version");
  return failures;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
