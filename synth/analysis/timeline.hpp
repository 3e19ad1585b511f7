// What happened on each frame: the actions, the rules that decided, and the values that they read.
#pragma once

#include "synth/analysis/quantities.hpp"

namespace pilot {

// One account of the action.
struct Lane {
  std::string name;
  std::vector<int8_t> actions;  // by frame; perhaps `unlabelled`
  // By frame: 1 and the place in Explanation::rules of the rule that led there, or 0 for none.
  std::vector<uint32_t> rules;
};

// The labels and the action given the outputs, as far as there are any, and the rules alone.
std::vector<Lane> lanes_of(const Model& policy, const Table& table, const Explanation& seen);

struct Trace {
  enum class Kind {
    Output,
    Quantity,  // of a rule
    Reading,   // a named value that one is made from
  };
  struct Threshold {
    double value = 0;
    size_t rule = 0;  // in Explanation::rules
  };
  Kind kind = Kind::Output;
  Measure measure;
  std::string unit;
  std::vector<Threshold> thresholds;
  std::vector<std::string> texts;  // if there are any, what the values from -1 on stand for
};

// The outputs, the busiest rules' quantities, and the rest of what the rules read.
std::vector<Trace> traces_of(const Quantities& quantities, const Explanation& seen);

// By frame: the chance that the rules leave the lane's action of the frame before.
Series switch_chances(const Model& policy, const Table& table, const Explanation& seen,
                      const Lane& lane);

}  // namespace pilot
