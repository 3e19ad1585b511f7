// L-BFGS, made safe for noisy and awkward objectives. Every fit of numbers goes through it.
#pragma once

#include <functional>
#include <limits>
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

struct Coordinate {
  double start = 0;
  double step = 1;  // about one standard error, which makes all directions equally curved
  double low = -std::numeric_limits<double>::infinity();
  double high = std::numeric_limits<double>::infinity();
};

struct Minimum {
  std::vector<double> point;
  double value = 0;
  size_t evaluations = 0;
};

// The best point seen within the bounds. What the objective throws comes out.
Minimum minimize(std::span<const Coordinate> coordinates, const Objective& objective,
                 const Effort& effort);

}  // namespace pilot
