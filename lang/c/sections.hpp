// What a header computes from a frame's values. A section, such as one action's rules, is a piece
// of code that runs only when it is wanted.
#pragma once

#include <vector>

#include "lang/c/condition.hpp"
#include "lang/ir/model.hpp"

namespace pilot::c {

struct Sections {
  explicit Sections(Model policy);

  // Each section's roots, but for the draws.
  std::vector<std::vector<NodeId>> without_draws() const;
  // Whether any rule reads `dwell`.
  bool aged() const;

  Model model;                             // with its logic simplified
  std::vector<Condition> conditions;       // by rule
  std::vector<std::vector<NodeId>> rules;  // by action
  std::vector<size_t> longest_dwells;      // by action
  std::vector<NodeId> usable;              // by action: whether a simulation may draw it
  std::vector<size_t> observed;            // the outputs that the next two are about
  std::vector<NodeId> means;               // output by output, and within that by action
  std::vector<std::vector<NodeId>> draws;  // by action, then by output
};

}  // namespace pilot::c
