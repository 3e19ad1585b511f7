// Synthetic recordings of an agent that turns ON while `a` is high and OFF while it is low.
#pragma once

#include <fmt/core.h>

#include <cmath>

#include "synth/random.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {

// Columns trial, a, b (noise), y (0 or 3, with noise) and state. ON above 7, and OFF below 3.
inline std::string thermostat_csv(size_t frames = 1500, double scale = 1, uint64_t seed = 1) {
  Random random(seed);
  std::string csv = "trial,a,b,y,state\n";
  bool on = false;
  double a = 5;
  for (size_t t = 0; t < frames; ++t) {
    a = 5 + 0.8 * (a - 5) + 4.4 * (random.uniform() - 0.5);
    const double excess = on ? 3 - a : a - 7;
    if (random.uniform() < 1 / (1 + std::exp(-excess / 0.15))) on = !on;
    const double b = random.uniform();
    const double noise = random.uniform() - 0.5;
    csv += fmt::format("{},{},{},{},{}\n", t / 300, a * scale, b * scale,
                       (on ? 3 : 0) + 2 * (noise + random.uniform() - 0.5), on ? "ON" : "OFF");
  }
  return csv;
}

inline const std::string thermostat =
    "actions OFF, ON\nepisode \"trial\"\ninput a [m]\ninput b [m]\n";
inline const std::string labelled = "label \"state\"\n";
inline const std::string observed =
    "output y\nobserve OFF: y ~ normal(0, 0.8)\nobserve ON: y ~ normal(3, 0.8)\n";
inline const std::string all_open = "rule * -> * when ??\n";

struct Synthesized : Outcome {
  std::string policy;
};

inline Synthesized synth(const std::string& sketch, const std::string& csv = thermostat_csv(),
                         const std::string& options = "") {
  const Scratch folder;
  folder.write("sketch.pilot", sketch);
  folder.write("data.csv", csv);
  Synthesized result{shell(folder, "pilot synth sketch.pilot data.csv -o out.pilot " + options)};
  INFO(result.err);
  REQUIRE(result.status == 0);
  result.policy = folder.read("out.pilot");
  return result;
}

// The number that follows `lead` in the text.
inline double number_after(const std::string& text, const std::string& lead) {
  INFO(text);
  REQUIRE(contains(text, lead));
  return std::stod(text.substr(text.find(lead) + lead.size()));
}

}  // namespace pilot::test
