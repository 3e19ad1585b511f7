// A rule's probability along one of its comparisons, beside what the data did.
#pragma once

#include "synth/analysis/explanation.hpp"

namespace pilot {

struct Curve {
  // Expected counts, as in RuleUse, of the frames whose value lies in the bin.
  struct Bin {
    double tried = 0;
    double fired = 0;
    double predicted = 0;
    double value = 0;  // their mean
  };
  Measure measure;
  std::string unit;
  std::optional<double> softness;  // 0 for a certain comparison; none if it varies
  double low = 0;
  double high = 0;
  std::vector<Bin> bins;  // equally wide
  double outside = 0;     // the share of tries that are missing or off the scale

  // The comparison's own probability. It needs `softness`.
  double probability(double value) const;
};

// It takes in all the rules of that rule's line.
// None if the comparison has no measure, or its threshold is not finite.
std::optional<Curve> curve_of(const Model& policy, const Table& table, const Explanation& seen,
                              size_t rule, const Comparison& comparison);

}  // namespace pilot
