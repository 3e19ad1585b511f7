// Every figure is drawn once, as SVG that needs no style sheet. Its ink is `currentColor` and its
// ground has the class `paper`, which is all that a dark page has to change.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "api/report/html.hpp"
#include "runtime/simulate/scene.hpp"

namespace pilot {

struct Figure {
  std::string name;  // for its file, without the extension
  double width = 0;
  Html svg;
};

inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
inline Point operator*(double factor, Point a) { return {factor * a.x, factor * a.y}; }
inline Box box_between(Point a, Point b) {
  return {0.5 * (a + b), a.x < b.x ? b.x - a.x : a.x - b.x, a.y < b.y ? b.y - a.y : a.y - b.y};
}

inline constexpr const char* ink = "currentColor";
inline constexpr const char* blue = "#1f83c4";
inline constexpr const char* orange = "#e06a10";
std::string action_colour(size_t action);

struct Pen {
  std::string colour = ink;
  double width = 1;
  double opacity = 1;
  bool dashed = false;
};

struct Font {
  double size = 12;
  double anchor = 0;  // the share of a line that lies left of its place: 0, 0.5 or 1
  double opacity = 1;
  bool bold = false;
  std::string colour = ink;
  double room = infinity;  // a longer text is wrapped, and never cut
  bool on_paper = false;   // so that it hides what lies below

  // The reader's font is not known, so these allow for a wide one.
  double width_of(std::string_view line) const;
  std::vector<std::string> lines_of(std::string_view words) const;
  double height_of(std::string_view words) const;
};

struct Key {
  enum class Mark { Line, Dot, Ring, Patch };
  Mark mark = Mark::Line;
  Pen pen;
  std::string words;
};

// Places are in pixels, with y downwards. The figure grows to hold all that is drawn.
class Drawing {
 public:
  // A point that is not finite breaks the line.
  void line(std::span<const Point> points, const Pen& pen = {});
  void line(Point from, Point to, const Pen& pen = {});
  void bend(Point from, Point via, Point to, const Pen& pen);
  void area(std::span<const Point> corners, const Pen& pen);
  void patch(const Box& box, const Pen& pen);
  void outline(const Box& box, const Pen& pen, double rounding = 0);
  // Of the pen's width.
  void dots(std::span<const Point> points, const Pen& pen);
  void ring(Point at, double radius, const Pen& pen);
  // `source` is a data URL.
  void image(const Box& box, const Html& source, std::string_view role = "");
  // `at` is level with the middle of the first line. Gives the height.
  double text(Point at, std::string_view words, const Font& font = {});
  // Read from below, and centred on `at`, from where more lines go left.
  void text_upwards(Point at, std::string_view words, Font font);
  // In rows of at most this width, below all else.
  void legend(double left, double width, const std::vector<Key>& keys);

  Point low() const { return low_; }
  Point high() const { return high_; }
  Figure figure(std::string name, std::string_view title) const;

 private:
  void include(Point point);
  Html route(std::span<const Point> points);

  Html marks_;
  Point low_{infinity, infinity};
  Point high_{-infinity, -infinity};
};

}  // namespace pilot
