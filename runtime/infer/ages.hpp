// What is believed about the time in an action, before a frame is seen.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "runtime/infer/replay.hpp"

namespace pilot {

struct MedianAges {
  // By action, then frame: the median of what `dwell` is if that action is the one being left. It
  // is 1 where the action cannot be.
  std::vector<Series> by_action;
  Series likeliest;  // by frame: that of the likeliest such action
};

// Given the outputs and labels before each frame, of which a label is wrong with the probability
// `label_noise`. Ages are counted up to `cap`, whether or not the model's rules read `dwell`.
MedianAges median_ages(const Model& model, const Table& table, std::span<const double> parameters,
                       double label_noise, size_t cap);

// The belief about the age on any frame, given the outputs before it. It keeps a checkpoint for
// each block of the lattice, and works a block out again when it is asked.
class AgeBeliefs {
 public:
  // The model and the table must outlive it.
  AgeBeliefs(const Model& model, const Table& table, Replay replay);

  // By action, then age from 1: its probability if that action is the one being left. It is empty
  // where the action cannot be.
  std::vector<Series> before(size_t frame) const;

 private:
  struct Kept;
  std::shared_ptr<const Kept> kept_;
};

}  // namespace pilot
