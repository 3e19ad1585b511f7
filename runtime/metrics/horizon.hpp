// How well rollouts predict the recording, by how far ahead they run, beside simple baselines.
// docs/simulate.md defines each figure.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/metrics/clusters.hpp"
#include "runtime/simulate/simulate.hpp"

namespace pilot {

// Its intervals are over clusters_of() the table, and unbounded if the starts lie in only one.
struct HorizonScore : Pooled {
  Pooled over_policy;  // this figure less the policy's, start by start
};

struct HorizonScores {
  std::string predictor;
  std::vector<HorizonScore> mse;  // as drawn_outputs()
  // Only where the outputs form a point, and the accuracy only with objects.
  std::optional<HorizonScore> trajectory_mse;
  std::optional<HorizonScore> object_accuracy;
  std::optional<HorizonScore> nss;
  std::optional<HorizonScore> kl;
};

struct Horizon {
  std::optional<size_t> frames;  // none for whole stretches
  std::optional<double> seconds;
  size_t starts = 0;
  size_t clusters = 0;                // in which they lie
  std::vector<HorizonScores> scores;  // the policy, constant rates, stays put, mean point
};

struct HorizonFigures {
  size_t frames = 0;
  // One step ahead, for each frame, as `pilot eval` gives it.
  double log_likelihood = 0;
  double constant_rates_log_likelihood = 0;
  std::vector<Horizon> horizons;
  std::vector<std::string> warnings;
};

struct Baselines {
  const Model& constant_rates;  // with the policy's columns and outputs
  std::vector<double> means;    // of the drawn outputs
};

// The mean recorded value of each drawn output.
std::vector<double> output_means(const Model& model, const Table& table);

// Scores the stretches' frames, bar an episode's first, before which nothing is recorded.
HorizonFigures horizon_figures(const Model& policy, const Baselines& baselines, const Table& table,
                               std::span<const Stretch> stretches, size_t rollouts, uint64_t seed);

}  // namespace pilot
