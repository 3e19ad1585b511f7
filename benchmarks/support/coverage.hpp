// Synthetic people with a known policy, and how often intervals cover its numbers.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>

#include "lang/edit/reopen.hpp"
#include "synth/analysis/intervals.hpp"
#include "synth/random.hpp"

namespace pilot::bench {

struct Study {
  size_t people = 0;
  size_t frames = 0;       // of each person, on average
  double differences = 0;  // how much people differ; 1 is a factor of about 1.5 in a chance
  double memory = 0;       // the correlation of the output's noise from frame to frame
  bool uneven = false;     // some people have five times the frames of others
  bool grouped = true;     // false: each of a person's two episodes passes as a group
  bool hidden = false;     // no labels
};

// Its numbers are those that a fit to endless data of a study finds.
inline const std::string coverage_policy = R"(actions A, B
start A
label "a"
input x
output y
observe A: y ~ normal(1 + 0.5 * x, 1)
observe B: y ~ normal(6, 1)
rule A -> B when x > 1.5 soft 0.5
rule B -> A when chance(0.1)
)";

inline Table recorded(const Study& study, uint64_t seed) {
  Random random(seed);
  const auto normal = [&] {
    const double radius = std::sqrt(-2 * std::log(random.uniform()));
    return radius * std::cos(2 * std::numbers::pi * random.uniform());
  };
  const auto drift = [&](double& value, double memory) {
    value = memory * value + std::sqrt(1 - memory * memory) * normal();
  };
  Table table{.columns = {{}, {}}};
  for (size_t person = 0; person < study.people; ++person) {
    const auto own = [&](double spread) { return study.differences * spread * normal(); };
    const double threshold = 1.5 + own(0.2);
    const double chance = 0.1 * std::exp(own(0.4));
    const double level = own(0.3);
    const double slope = 0.5 + own(0.15);
    const size_t frames = study.uneven ? study.frames * (1 + 2 * (person % 3)) / 3 : study.frames;
    for (size_t trip = 0; trip < 2; ++trip) {
      bool in_b = false;
      double x = normal();
      double noise = normal();
      for (size_t t = 0; t < frames / 2; ++t) {
        drift(x, 0.8);
        drift(noise, study.memory);
        in_b ^= random.uniform() < (in_b ? chance : 1 / (1 + std::exp((threshold - x) / 0.5)));
        table.columns[0].push_back(x);
        table.columns[1].push_back(level + noise + (in_b ? 6 : 1 + slope * x));
        if (!study.hidden) table.labels.push_back(in_b ? 1 : 0);
      }
      table.episodes.push_back({"", "synthetic", table.frames(), table.columns[0].size(),
                                study.grouped ? std::to_string(person) : ""});
    }
  }
  return table;
}

// For each number: the share of the trials in which its interval held the truth. Where people
// differ, that is the number that fits a crowd of them best.
inline std::vector<double> coverage(const Study& study, size_t trials, size_t crowd = 2000) {
  const Model open = compile(reopen(parse(coverage_policy), Reopen::SharedNumbers));
  Study large = study;
  large.people = crowd;
  const std::vector<Interval> truth = intervals(open, recorded(large, 0)).by_parameter;
  std::vector<double> shares(truth.size());
  for (size_t trial = 1; trial <= trials; ++trial) {
    std::vector<Interval> found = intervals(open, recorded(study, trial)).by_parameter;
    for (size_t i = 0; i < found.size(); ++i) {
      if (study.differences > 0 || study.memory > 0) found[i].value = truth[i].best;
      shares[i] += found[i].excludes_value() ? 0 : 1 / static_cast<double>(trials);
    }
  }
  return shares;
}

}  // namespace pilot::bench
