// A bitmap to draw on, and the axes of a plot in it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/simulate/scene.hpp"

namespace pilot {

struct Colour {
  uint8_t red = 0;
  uint8_t green = 0;
  uint8_t blue = 0;
};

// White at 0, through yellow and red, to purple at 1.
Colour heat_colour(double level);

// Places are in pixels from the top left. What falls outside is not drawn.
class Picture {
 public:
  static constexpr int text_height = 16;
  static constexpr Colour ink{40, 40, 40};

  Picture(int width, int height);

  void blend(int x, int y, Colour colour, double opacity = 1);
  void line(Point from, Point to, Colour colour, double thickness = 1, double opacity = 1);
  void dot(Point at, Colour colour, double diameter, double opacity = 1);
  void outline(Point low, Point high, Colour colour, double thickness = 1);
  // `align` is the share of the text that lies left of `at`, which is level with its middle. What
  // is not ASCII shows as a question mark.
  void text(Point at, const std::string& words, double align = 0, Colour colour = ink);
  static double text_width(const std::string& words);

  std::string png() const;

 private:
  int width_;
  int height_;
  std::vector<uint8_t> pixels_;
};

// Maps values to pixels along one direction; `from` is the pixel of `low`.
struct Axis {
  double low = 0;
  double high = 1;
  double from = 0;
  double to = 1;

  double pixel(double value) const { return from + (value - low) / (high - low) * (to - from); }
  double value(double pixel) const { return low + (pixel - from) / (to - from) * (high - low); }
  // Round values, about this many pixels apart.
  std::vector<double> ticks(double spacing) const;
};

// The frame of a plot, with its ticks and their labels.
void draw_axes(Picture& picture, const Axis& x, const Axis& y);

}  // namespace pilot
