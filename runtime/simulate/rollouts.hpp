// Every rollout's draws, as columns and as the CSV that `pilot simulate` writes.
#pragma once

#include "runtime/simulate/simulate.hpp"

namespace pilot {

// The rows go by stretch, then by rollout, then by frame.
struct Rollouts {
  struct Path {
    std::string episode;
    size_t rollout = 0;
    size_t first_frame = 0;  // in the episode
    size_t begin = 0;        // its rows
    size_t end = 0;
  };

  std::vector<Path> paths;
  std::vector<uint8_t> actions;
  std::vector<Series> outputs;  // as drawn_outputs(); a text is its place in Column::texts
};

Rollouts roll_out(const Model& model, const Table& table, std::span<const Stretch> stretches,
                  size_t rollouts, uint64_t seed);

// episode,rollout,frame,action and the drawn outputs.
std::string rollouts_csv(const Model& model, const Rollouts& rollouts);

}  // namespace pilot
