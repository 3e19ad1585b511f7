// Where a series lies and how it spreads, unmoved by outliers and missing values.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace pilot {

struct Summary {
  double centre = 0;
  double spread = 0;  // like a standard deviation; 0 only if the finite values are all alike
  bool varies = false;
  bool has_missing = false;
  bool nears_zero = false;
  uint64_t fingerprint = 0;  // the same after any change of scale, sign or offset
};

Summary summarize(std::span<const double> values);

// The finite values, in order.
std::vector<double> sorted_finite(std::span<const double> values);

}  // namespace pilot
