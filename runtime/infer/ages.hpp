// What is believed about the time in an action, before a frame is seen.
#pragma once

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

// Before one frame, given the outputs so far. By action, then age from 1: the probability of that
// age if the action is the one being left; empty if it cannot be.
std::vector<Series> ages_before(const Model& model, const Table& table, const Replay& replay,
                                size_t frame);

}  // namespace pilot
