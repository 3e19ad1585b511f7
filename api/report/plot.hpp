// Scales and axes.
#pragma once

#include <functional>

#include "api/report/drawing.hpp"

namespace pilot {

// Maps values to pixels along one direction; `from` is the pixel of `low`.
struct Axis {
  double low = 0;
  double high = 1;
  double from = 0;
  double to = 1;
  bool logarithmic = false;
  bool whole = false;  // only whole numbers get a tick
  std::string title;
  std::function<std::string(double)> text;  // of a tick, if not the plain number

  // A value beyond the scale lies at its end.
  double pixel(double value) const;
  // Round values, at least about this many pixels apart.
  std::vector<double> ticks(double spacing) const;
  std::string label(double tick) const;
};

// From the least to the greatest finite value, and a little more.
Axis axis_over(std::span<const double> values, double from, double to);

// The range of the finite values, less those that lie far from all but a hundredth of them. Both
// ends are missing if there is none.
std::pair<double, double> bulk_of(Series values);

// "speed [m/s]"
std::string titled(const std::string& name, const std::string& unit);

struct Plot {
  Axis x;
  Axis y;

  Point at(double across, double up) const { return {x.pixel(across), y.pixel(up)}; }
  Box area() const { return box_between({x.from, y.from}, {x.to, y.to}); }
  // The upright axis, perhaps with grid lines.
  void draw_levels(Drawing& drawing, bool grid = true) const;
  // Both axes.
  void draw(Drawing& drawing, bool grid = true) const;
};

// A level axis, with its ticks and title below.
void draw_scale(Drawing& drawing, const Axis& x, double level);

}  // namespace pilot
