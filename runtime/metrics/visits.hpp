// Figures of whole visits to an action: whether the rules catch their start, and how long they
// last.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "runtime/infer/replay.hpp"
#include "runtime/simulate/simulate.hpp"

namespace pilot {

// The labelled switches between one pair of actions.
struct Switches {
  size_t from = 0;
  size_t to = 0;
  size_t count = 0;
  Series delays;  // in frames, of those that were caught, in rising order; early is below 0
};

// A switch is caught if the likeliest action turns to its target after the visit before it has
// begun, and holds on some frame of the visit after it.
std::vector<Switches> caught_switches(const Table& table, const Beliefs& beliefs);

// By action, in rising order. Only visits whose start and end were both seen count.
struct Durations {
  bool in_seconds = false;  // or else in frames
  bool labelled = false;  // or else the recorded actions are the likeliest path, given the outputs
  std::vector<Series> recorded;
  std::vector<Series> simulated;
  Series marks;  // round durations to compare by: 2 times a power of 10, from above one frame
};

// A rollout is unseen wherever the recording is, so that both lose long visits alike.
Durations durations(const Model& policy, const Table& table, std::span<const Stretch> stretches,
                    size_t rollouts, uint64_t seed);

// Of values in rising order; not a number if there are none.
double quantile_of(const Series& sorted, double share);
double share_under(const Series& sorted, double mark);
double share_over(const Series& sorted, double mark);

// The median time from frame to frame, if there is a clock that moves.
std::optional<double> seconds_a_frame(const Model& model, const Table& table);

}  // namespace pilot
