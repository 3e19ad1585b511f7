// Whether each `observe` law describes its output: where the recorded values fall among its draws.
// docs/simulate.md defines each figure.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "runtime/infer/replay.hpp"

namespace pilot {

// Of one output under one action.
struct Residuals {
  static constexpr size_t draws = 39;  // so that the lowest and highest rank are 5 % together

  size_t output = 0;  // in Model::outputs
  size_t action = 0;
  size_t frames = 0;
  // Of the value less the law's mean, in the output's unit. None for a `categorical`.
  std::optional<double> bias;
  std::optional<double> rms;
  // The share of frames with each number of draws below the value: even, if the law is right.
  std::array<double, draws + 1> ranks{};
  // Of the ranks on one frame and the next: 0, if the law is right.
  std::optional<double> autocorrelation;

  double within_50() const;
  double within_95() const;
};

// For each observed output, and each action in which it is seen. `actions` are the beliefs in
// hindsight. Much data is thinned to stretches, of some 20,000 frames for each action.
std::vector<Residuals> residuals(const Model& policy, const Table& table, const Beliefs& actions,
                                 uint64_t seed = 0);

}  // namespace pilot
