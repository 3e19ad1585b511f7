// A policy run over recorded frames: its rules' probabilities, and the belief about the action.
#pragma once

#include <span>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

struct Replay {
  std::vector<Series> fires;     // by rule: its condition's probability on each frame
  std::vector<Series> passes;    // by rule: the complement
  std::vector<Series> evidence;  // by action: the outputs' log-density; empty with no `observe`
  std::vector<double> first;     // Model::first, as probabilities
};

// Throws UserError at an output that no action's family can produce.
void check_outputs(const Model& model, const Table& table);

// Checks the outputs first.
Replay replay(const Model& model, const Table& table, std::span<const double> parameters = {});

// The probabilities of Model::first.
std::vector<double> first_probabilities(const Model& model, std::span<const double> parameters);

enum class Mode {
  Policy,   // the rules alone
  Filter,   // weighing the outputs up to each frame
  Smooth,   // weighing the whole episode's outputs
  Viterbi,  // the likeliest path, as ones and zeros
};

// Where the outputs are impossible under every action in reach, the belief ignores them, and the
// log-likelihood is minus infinity.
struct Beliefs {
  size_t actions = 0;
  std::vector<double> p;  // frame by frame
  Series log_likelihood;  // of each frame's outputs given the earlier ones; Filter and Smooth only

  std::span<const double> at(size_t frame) const { return {&p[frame * actions], actions}; }
  // Ties go to the action declared first.
  size_t likeliest(size_t frame) const;
};

// Labels are never read.
Beliefs infer(const Model& model, const Table& table, const Replay& replay, Mode mode);

// What most likely happened, given all that was recorded: the outputs and the labels.
struct Hindsight {
  Beliefs beliefs;
  // By rule and frame: the probability that it was tried and fired, or was tried and passed.
  std::vector<std::vector<float>> fired;
  std::vector<std::vector<float>> passed;
  size_t impossible_switches = 0;  // labelled frames that the rules cannot reach
};

Hindsight hindsight(const Model& model, const Table& table, const Replay& replay);

// The rule most likely to have led from one action to another on a frame; none if the action
// stayed because no rule fired.
std::optional<size_t> deciding_rule(const Model& model, const Replay& replay, size_t frame,
                                    size_t from, size_t to);

}  // namespace pilot
