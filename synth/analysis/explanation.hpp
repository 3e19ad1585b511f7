// What each rule and action of a policy does on some data. docs/understand.md defines each figure.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/infer/replay.hpp"
#include "synth/analysis/intervals.hpp"

namespace pilot {

// One of a policy's numbers, and how well the data pins it down.
struct Estimate {
  enum class Kind {
    Threshold,
    Softness,
    Chance,
    Gap,       // a certain threshold: every value in the interval decides the data alike
    Argument,  // of a distribution
  };
  Kind kind = Kind::Threshold;
  std::string of;  // what is compared, or the output and the argument's name
  Interval interval;
  std::string unit;
};

// Counts are expected numbers of frames, given the outputs and the labels.
struct RuleUse {
  double tried = 0;
  double fired = 0;
  double predicted = 0;        // how often its probabilities say that it should have fired
  std::optional<double> gain;  // in log-likelihood, over a constant rate in its place
  bool can_fire = true;        // on any data
  std::vector<Estimate> estimates;

  bool never_fires() const { return fired < 0.5; }
};

struct ActionUse {
  double frames = 0;
  double visits = 0;
  bool reachable = false;  // on any data
  bool can_leave = false;
  std::vector<Estimate> estimates;

  bool never_occurs() const { return frames < 0.5; }
};

struct Explanation {
  Replay replay;
  Hindsight hindsight;
  bool labelled = false;
  std::optional<double> log_likelihood;  // the total, if there are outputs or labels
  std::vector<RuleUse> rules;            // as Model::rules
  std::vector<ActionUse> actions;
  std::vector<std::string> notes;
};

Explanation explain(const Model& policy, const Table& table);

// A comparison as one quantity against a constant. Where neither side is constant, the quantity
// is their difference.
struct Measure {
  std::string text;
  double threshold = 0;
  bool above = false;  // it holds above the threshold
  NodeId node = 0;
  std::optional<NodeId> less;
  double scale = 1;  // to the unit that the comparison is shown in

  Series values(const Model& policy, const Table& table) const;
};

// None for `==`, `!=` and two constants.
std::optional<Measure> measure_of(const Model& policy, const Comparison& comparison);

}  // namespace pilot
