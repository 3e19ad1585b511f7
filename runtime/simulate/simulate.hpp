// Rollouts: a policy draws its actions and outputs and reads them back, on the recorded inputs.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runtime/infer/ages.hpp"

namespace pilot {

// Frames of one episode, counted as the table counts them.
struct Stretch {
  size_t begin = 0;
  size_t end = 0;

  size_t frames() const { return end - begin; }
};

// In each episode that is long enough, at most `frames` frames from its frame `from` on.
std::vector<Stretch> stretches_of(const Table& table, size_t from = 0, size_t frames = SIZE_MAX);

// What some consecutive rollouts drew on one frame.
struct Draws {
  size_t frame = 0;
  size_t first_rollout = 0;
  std::span<const uint8_t> actions;        // by rollout
  std::span<const double* const> outputs;  // as drawn_outputs(), then by rollout
};

// The outputs that a simulation draws, as places in Model::outputs: those with an `observe`.
std::vector<size_t> drawn_outputs(const Model& model);

// Their recorded values.
std::vector<Series> recorded_outputs(const Model& model, const Table& table);

// Throws UserError if the policy reads the past of a column that an output is made from. No draw
// can stand in for it, so a rollout would follow the recording that it is meant to predict.
void check_feedback(const Model& model);

// A rollout depends on the seed, its number and its stretch's first frame, and on nothing else.
class Simulator {
 public:
  // Both must outlive it.
  Simulator(const Model& model, const Table& table, uint64_t seed);

  // Windows and the belief about the action and its age start from the recording before the
  // stretch. Rollouts run in batches, each batch through all its frames. Several threads may call
  // this at once.
  void run(Stretch stretch, size_t first_rollout, size_t rollouts,
           const std::function<void(const Draws&)>& take) const;

  // How many rollouts run side by side.
  size_t batch_size() const { return batch_size_; }
  // Of each frame's recorded outputs, given the earlier ones.
  const Series& log_likelihood() const { return beliefs_.log_likelihood; }

 private:
  class Batch;

  // A value that all rollouts share, because it rests on nothing that is drawn.
  struct Shared {
    NodeId node = 0;
    Series values;  // empty for a constant
  };

  const Model& model_;
  const Table& table_;
  uint64_t seed_;
  std::vector<size_t> drawn_;
  std::vector<Shared> shared_;
  std::vector<NodeId> early_;  // computed before the action is drawn
  std::vector<NodeId> late_;   // and after the outputs are
  std::vector<NodeId> temporal_;
  std::vector<Series> history_;  // the recorded argument of each of those
  std::vector<size_t> slot_;     // by node
  size_t slots_ = 0;
  size_t batch_size_ = 0;
  std::vector<double> first_;
  Beliefs beliefs_;
  std::optional<AgeBeliefs> ages_;  // if the rules read `dwell`
};

}  // namespace pilot
