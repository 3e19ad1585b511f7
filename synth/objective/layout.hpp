// A table rearranged so that sixteen sequences run side by side in the lanes of a vector.
#pragma once

#include <vector>

#include "jit/kernel.hpp"
#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"
#include "runtime/infer/chain.hpp"
#include "synth/tuning.hpp"

namespace pilot {

// How labels are taken; see docs/search.md.
struct Reading {
  // As modes that the policy should reach by itself, in place of switches that the inputs caused.
  bool modes = false;
  double label_noise = 0;  // the share of labels that are wrong

  // Whether the rules are fitted to the total log-likelihood that `eval` gives.
  bool is_literal() const { return !modes && label_noise == 0; }
};

// A slot is a lane at a step. Groups of sixteen lanes are independent, and small enough for cache.
// Long episodes are cut, which costs the search a little context and nothing that it reports.
struct Layout {
  struct Group {
    size_t begin = 0;  // its first slot
    size_t steps = 0;
    std::vector<Chain<Pack>::Restart> restarts;
    std::vector<Pack> emission;
    double offset = 0;  // the log-likelihood that was taken out of it

    size_t slots() const { return steps * kernel_lanes; }
  };

  Layout(const Model& model, const Table& table, std::span<const double> parameters,
         Reading reading, const Tuning& tuning);

  std::vector<Group> groups;
  std::vector<uint32_t> frames;  // by slot; 0 for those that fill up the shorter lanes
  std::vector<uint32_t> slots;   // by frame
  double runs = 0;               // as modes: ModeWeights::runs
};

}  // namespace pilot
