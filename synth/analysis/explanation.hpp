// What each rule and action of a policy does on some data. docs/commands.md defines each figure.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/eval/evaluate.hpp"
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
    Rate,
    Doubling,  // its step
    Halving,
    Multiplier,
    Exponent,
    Constant,  // in a sum
    Coefficient,
  };
  Kind kind = Kind::Threshold;
  std::string of;  // what is compared, or the output and the argument's name
  Interval interval;
  std::string unit;
};

// The rules that one statement makes: one, or one for each pair of actions that a `*` stands for.
struct Line {
  std::vector<size_t> rules;   // places in Model::rules
  std::optional<size_t> from;  // none if the rules differ in it
  std::optional<size_t> to;
  bool catch_all = false;

  // They all have its condition.
  const Rule& first(const Model& policy) const { return policy.rules[rules[0]]; }
};

// By the action that they leave, as far as that keeps the order in which they are tried.
std::vector<Line> lines_of(const Model& policy);

// Counts are expected numbers of frames, given the outputs and the labels.
struct RuleUse {
  Line line;
  double tried = 0;
  double fired = 0;
  double forbidden = 0;        // of those: labelled switches where the rules allow none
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
  Replay replay;  // averaged over the ages
  Series ages;    // by frame, as MedianAges::likeliest; empty if no rule reads `dwell`
  Hindsight hindsight;
  bool labelled = false;
  std::optional<double> log_likelihood;  // the total, if there are outputs or labels
  std::vector<RuleUse> rules;            // as lines_of()
  std::vector<ActionUse> actions;
  // By pair of actions: the labelled switches that the rules forbid. The pair's first rule, if it
  // has one, counts them as fired.
  std::map<std::pair<size_t, size_t>, double> forbidden;
  SampleSize sample;  // of the intervals; empty if there are none
  std::vector<std::string> notes;

  // The table, with `dwell` at those ages.
  View view(const Table& table) const;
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

  Series values(const Model& policy, const View& table) const;
};

// None for `==`, `!=` and two constants.
std::optional<Measure> measure_of(const Model& policy, const Comparison& comparison);

// Where one of a rule's comparisons was tried: on each frame or, if it reads only `dwell`, at each
// age. The counts are those of all the rules of its line.
struct Occasions {
  Occasions(const Model& policy, const Table& table, const Explanation& seen, size_t rule,
            const Comparison& comparison, const Measure& measure);

  Series values;  // of the measure
  Series holds;   // the comparison's probability
  std::vector<Hindsight::Count> counts;
};

}  // namespace pilot
