// Where a series lies and how it spreads, unmoved by outliers and missing values.
#pragma once

#include <functional>
#include <span>
#include <vector>

namespace pilot {

struct Summary {
  double centre = 0;
  double spread = 0;  // like a standard deviation; 0 only if the finite values are all alike
  double low = 0;     // about the first percentile
  double high = 0;    // and the last
};

Summary summarize(std::span<const double> values);

// The least and the greatest finite value.
std::pair<double, double> finite_range(std::span<const double> values);

// The finite values, in order.
std::vector<double> sorted_finite(std::span<const double> values);

// The same of `value(t)`, on at most `most` evenly spaced frames.
std::vector<double> sorted_sample(size_t frames, size_t most, auto value) {
  std::vector<double> sample;
  for (size_t t = 0; t < frames; t += frames / most + 1) sample.push_back(value(t));
  return sorted_finite(sample);
}

// The number with the fewest digits for which `acceptable` holds; `value` itself at worst.
double roundest(double value, const std::function<bool(double)>& acceptable);
double round_within(double value, double error);

}  // namespace pilot
