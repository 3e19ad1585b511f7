// A table rearranged so that sixteen sequences run side by side in the lanes of a vector.
#pragma once

#include <vector>

#include "jit/kernel.hpp"
#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"
#include "runtime/infer/chain.hpp"

namespace pilot {

// A slot is a lane at a step. Groups of sixteen lanes are independent, and small enough for cache.
// Long episodes are cut, which costs the search a little context and nothing that it reports.
struct Layout {
  struct Group {
    size_t begin = 0;  // its first slot
    size_t steps = 0;
    std::vector<Chain<Pack>::Restart> restarts;
    std::vector<Pack> emission;
    std::vector<Pack> labels;  // empty unless the rules' own belief is held to them

    size_t slots() const { return steps * kernel_lanes; }
  };

  Layout(const Model& model, const Table& table, std::span<const double> parameters,
         double free_run_weight);

  std::vector<Group> groups;
  std::vector<uint32_t> frames;  // by slot
  std::vector<bool> used;        // by slot; the others fill up the shorter lanes
  std::vector<double> free_run_costs;
};

}  // namespace pilot
