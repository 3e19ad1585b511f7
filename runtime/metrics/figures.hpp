// How well a policy explains a table. docs/figures.md defines each figure.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "runtime/infer/replay.hpp"

namespace pilot {

using Confusion = std::vector<std::vector<size_t>>;  // frames, by label and by guess

// Over all actions. None if label and guess are one action throughout.
std::optional<double> cohens_kappa(const Confusion& confusion);

// A figure that has no meaning is absent. One that is not finite comes with a warning.
struct Figures {
  size_t frames = 0;
  size_t labelled_frames = 0;
  bool one_step_ahead = false;
  std::optional<double> log_likelihood;
  std::optional<double> policy_log_likelihood;
  std::optional<double> policy_accuracy;
  std::optional<double> accuracy;
  std::optional<double> decoded_accuracy;
  std::vector<std::pair<std::string, double>> kappa;  // of each action against the rest
  std::optional<double> overall_kappa;
  std::optional<double> macro_f1;
  Confusion confusion;  // against the likeliest action of the rules alone
  std::vector<std::string> warnings;

  // Those of the five means that are present, by name.
  std::vector<std::pair<std::string, double>> means() const;
};

Figures figures(const Model& model, const Table& table, const Replay& replay);

// The total log-likelihood of the outputs and the labels together, which learning maximizes. A
// labelled switch that the rules make impossible has the probability `impossible_switch`.
double joint_log_likelihood(const Model& model, const Table& table, const Replay& replay);

}  // namespace pilot
