// Synthetic problems with a known answer: random columns, a random policy, and its recordings.
#pragma once

#include <string>

#include "runtime/data/table.hpp"

namespace pilot::bench {

struct PlantedSize {
  size_t actions = 0;     // 0: from 2 to 6
  size_t columns = 0;     // 0: from 5 to 30
  size_t frames = 0;      // 0: enough for every rule to fire 200 times
  bool noise = false;     // every rule is a constant chance, so the columns say nothing
  bool plain = false;     // rules compare single columns, and no column resembles another
  bool labelled = false;  // with labels, in place of an observed output
  double flipped = 0;     // the share of the training labels that are wrong
  size_t lateness = 0;    // in frames, of every label
  size_t episode_frames = 500;
};

struct Planted {
  std::string sketch;
  std::string truth;
  double separation = 0;  // between neighbouring actions' outputs, in standard deviations
  Table training;
  Table held_out;
};

Planted plant(uint64_t seed, PlantedSize size = {});

}  // namespace pilot::bench
