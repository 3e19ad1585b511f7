// What frames say about their action, in the form that forward-backward in doubles takes.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/data/table.hpp"

namespace pilot {

struct Emissions {
  Emissions(size_t action_count, size_t frames)
      : actions(action_count), ratios(frames * actions), largest(frames) {}

  // Sets `count` frames from `begin` on. `evidence` is their outputs' log-density by action, or
  // empty, and `labels` is theirs or null. A label is wrong with the probability `label_noise`.
  // Where no action could have made a frame, its outputs tell nothing.
  void set(size_t begin, size_t count, std::span<const double* const> evidence,
           const int8_t* labels = nullptr, double label_noise = 0);

  size_t actions;
  Series ratios;   // by frame, then action: to the frame's largest
  Series largest;  // by frame: the logarithm of that, which is not finite where nothing is told
};

}  // namespace pilot
