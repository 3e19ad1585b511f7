// A rule's chance of firing along one of its quantities, beside what the data did.
#pragma once

#include "synth/analysis/quantities.hpp"

namespace pilot {

struct Curve {
  // Expected counts, as in RuleUse, of the frames whose value lies in the bin.
  struct Bin : Hindsight::Count {
    double low = 0;
    double high = 0;
    double value = 0;  // their mean
  };
  struct Knot {
    double value = 0;
    double chance = 0;
  };

  Quantity quantity;
  double low = 0;  // both within the values on which the rule was tried
  double high = 0;
  std::vector<Bin> bins;  // those with tries; none reaches across a threshold
  double outside = 0;     // the share of tries that are missing or off the scale
  // The whole rule's chance with the quantity set to each value, and all else as on its tries.
  std::vector<Knot> line;
  std::vector<Estimate> thresholds;  // those that have an interval
};

// `rule` is a place in Explanation::rules, and `model` is that of the Quantities. None if the rule
// was never tried on two different values.
std::optional<Curve> curve_of(const Model& model, const Table& table, const Explanation& seen,
                              size_t rule, const Quantity& quantity);

}  // namespace pilot
