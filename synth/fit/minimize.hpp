// L-BFGS, made safe for noisy and awkward objectives.
#pragma once

#include <functional>
#include <span>
#include <vector>

namespace pilot {

// Gives the value at a point, and writes the gradient.
using Objective = std::function<double(std::span<const double> point, std::span<double> gradient)>;

struct Effort {
  size_t evaluations = 40;
  double tolerance = 0.01;  // it ends at a step that gains less
  std::function<bool()> interrupted;
};

struct Minimum {
  std::vector<double> point;
  double value = 0;
};

// The best point seen, starting from the origin with a step of length 1.
Minimum minimize(size_t dimensions, const Objective& objective, const Effort& effort);

}  // namespace pilot
