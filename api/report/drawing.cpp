#include "api/report/drawing.hpp"

#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace pilot {
namespace {

constexpr double leading = 1.25;

bool is_finite(Point point) { return std::isfinite(point.x + point.y); }
double tenths(double value) { return std::round(10 * value) / 10; }

Html opacity(std::string_view attribute, double value) {
  return value < 1 ? html(R"( {}-opacity="{:.2g}")", attribute, value) : Html();
}

Html stroked(const Pen& pen) {
  return html(R"(fill="none" stroke="{}" stroke-width="{:.2g}"{}{})", pen.colour, pen.width,
              opacity("stroke", pen.opacity), Html{pen.dashed ? R"( stroke-dasharray="4 3")" : ""});
}

Html filled(const Pen& pen) {
  return html(R"(fill="{}"{})", pen.colour, opacity("fill", pen.opacity));
}

Html placed(const Box& box) {
  return html(R"(x="{}" y="{}" width="{}" height="{}")", tenths(box.low().x), tenths(box.low().y),
              tenths(box.width), tenths(box.height));
}

// The bytes of a legible text's first character, and its width in ems.
std::pair<size_t, double> first_letter(std::string_view text) {
  utf8proc_int32_t letter = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                     std::ssize(text), &letter);
  const auto among = [&](std::string_view letters) {
    return letters.find(text[0]) != letters.npos;
  };
  return {static_cast<size_t>(size), letter > 0x7F
                                         ? std::min(1.2, 0.78 * utf8proc_charwidth(letter))
                                     : among(" .,:;'|!ijlI")                               ? 0.33
                                     : among("()[]-/ftr")                                  ? 0.41
                                     : among("mwMW%@")                                     ? 0.98
                                     : among("<>=+#&") || (letter >= 'A' && letter <= 'Z') ? 0.77
                                                                                           : 0.63};
}

}  // namespace

// First Okabe and Ito's colours, which colour-blind readers can tell apart.
std::string action_colour(size_t action) {
  constexpr std::array first{blue,      "#e69f00", "#009e73", "#d55e00",
                             "#cc79a7", "#7cc7f0", "#cfc000", "#85858f"};
  if (action < first.size()) return first[action];
  const auto part = [&](size_t degrees) {
    const auto hue = static_cast<double>((action * 137 + degrees) % 360);
    return static_cast<size_t>(115 + 65 * std::cos(hue / 57.3)) + action % 3 * 25;
  };
  return fmt::format("#{:02x}{:02x}{:02x}", part(0), part(120), part(240));
}

double Font::width_of(std::string_view line) const {
  const std::string text = legible(line);
  double ems = 0;
  for (size_t at = 0; at < text.size();) {
    const auto [bytes, width] = first_letter(std::string_view(text).substr(at));
    at += bytes;
    ems += width;
  }
  return ems * size * (bold ? 1.13 : 1);
}

std::vector<std::string> Font::lines_of(std::string_view words) const {
  const std::string text = legible(words);
  std::vector<std::string> lines;
  for (std::string_view rest = text; !rest.empty();) {
    size_t end = 0;
    size_t pause = 0;
    for (double width = 0; end < rest.size();) {
      const size_t bytes = first_letter(rest.substr(end)).first;
      width += width_of(rest.substr(end, bytes));
      if (width > room && end > 0 && rest[end] != ' ') break;
      end += bytes;
      if (std::string_view(" _/").find(rest[end - 1]) != std::string_view::npos) pause = end;
    }
    if (end < rest.size() && pause > 0) end = pause;
    lines.emplace_back(rest.substr(0, end));
    rest.remove_prefix(end);
  }
  return lines;
}

double Font::height_of(std::string_view words) const {
  return leading * size * static_cast<double>(lines_of(words).size());
}

void Drawing::include(Point point) {
  low_ = {std::min(low_.x, point.x), std::min(low_.y, point.y)};
  high_ = {std::max(high_.x, point.x), std::max(high_.y, point.y)};
}

Html Drawing::route(std::span<const Point> points) {
  Html steps;
  bool down = false;
  for (const Point point : points) {
    const bool joined = std::exchange(down, is_finite(point));
    if (!down) continue;
    include(point);
    steps.markup += fmt::format("{}{} {}", joined ? 'L' : 'M', tenths(point.x), tenths(point.y));
  }
  return steps;
}

void Drawing::line(std::span<const Point> points, const Pen& pen) {
  marks_ += html(R"(<path d="{}" {}/>)", route(points), stroked(pen));
}

void Drawing::line(Point from, Point to, const Pen& pen) { line(std::array{from, to}, pen); }

void Drawing::bend(Point from, Point via, Point to, const Pen& pen) {
  include(0.5 * via + 0.25 * (from + to));
  marks_ += html(R"(<path d="{}Q{} {} {} {}" {}/>)", route({&from, 1}), tenths(via.x),
                 tenths(via.y), tenths(to.x), tenths(to.y), stroked(pen));
}

void Drawing::area(std::span<const Point> corners, const Pen& pen) {
  marks_ += html(R"(<path d="{}" {}/>)", route(corners), filled(pen));
}

void Drawing::patch(const Box& box, const Pen& pen) {
  include(box.low());
  include(box.high());
  marks_ += html("<rect {} {}/>", placed(box), filled(pen));
}

void Drawing::outline(const Box& box, const Pen& pen, double rounding) {
  include(box.low());
  include(box.high());
  marks_ += html(R"(<rect {} rx="{}" {}/>)", placed(box), rounding, stroked(pen));
}

void Drawing::dots(std::span<const Point> points, const Pen& pen) {
  Html steps;
  for (const Point point : points) {
    if (is_finite(point)) steps += html("{}h.01", route({&point, 1}));
  }
  marks_ += html(R"(<path d="{}" stroke-linecap="round" {}/>)", steps, stroked(pen));
}

void Drawing::ring(Point at, double radius, const Pen& pen) {
  outline({at, 2 * radius, 2 * radius}, pen, radius);
}

void Drawing::image(const Box& box, const Html& source, std::string_view role) {
  include(box.low());
  include(box.high());
  marks_ += html(R"(<image class="{}" {} preserveAspectRatio="none" xlink:href="{}"/>)", role,
                 placed(box), source);
}

double Drawing::text(Point at, std::string_view words, const Font& font) {
  const double step = leading * font.size;
  Html spans;
  double height = 0;
  for (std::string& line : font.lines_of(words)) {
    const double width = font.width_of(line);
    const Box box{{at.x + (0.5 - font.anchor) * width, at.y + height}, width + 3, step};
    include(box.low());
    include(box.high());
    if (font.on_paper)
      marks_ += html(R"(<rect class="paper" {} rx="3" fill="#fff" opacity=".85"/>)", placed(box));
    spans += html(R"(<tspan x="{}" y="{}">{}</tspan>)", tenths(at.x),
                  tenths(box.centre.y + 0.35 * font.size), line);
    height += step;
  }
  marks_ += html(R"(<text font-size="{}" {}{}{}>{}</text>)", font.size,
                 filled({.colour = font.colour, .opacity = font.opacity}),
                 Html{font.anchor == 0   ? ""
                      : font.anchor == 1 ? R"( text-anchor="end")"
                                         : R"( text-anchor="middle")"},
                 Html{font.bold ? R"( font-weight="bold")" : ""}, spans);
  return height;
}

void Drawing::text_upwards(Point at, std::string_view words, Font font) {
  font.anchor = 0.5;
  Drawing turned;
  turned.text({-at.y, at.x - font.height_of(words) + leading * font.size}, words, font);
  if (words.empty()) return;
  for (const Point corner : {turned.low_, turned.high_}) include({corner.y, -corner.x});
  marks_ += html(R"svg(<g transform="rotate(-90)">{}</g>)svg", turned.marks_);
}

void Drawing::legend(double left, double width, const std::vector<Key>& keys) {
  const Font font{.size = 11, .opacity = 0.8, .room = width - 22};
  Point at{left, high_.y + 12};
  for (const auto& [mark, pen, words] : keys) {
    const double length = 22 + font.width_of(words);
    if (at.x > left && at.x + length > left + width) at = {left, high_.y + 8};
    const Point middle = at + Point{8, 0};
    switch (mark) {
      case Key::Mark::Line: line(at, at + Point{16, 0}, pen); break;
      case Key::Mark::Dot: dots({&middle, 1}, pen); break;
      case Key::Mark::Ring: ring(middle, 3.5, pen); break;
      case Key::Mark::Patch: patch({middle, 14, 10}, pen); break;
    }
    text(at + Point{21, 0}, words, font);
    at.x += length + 10;
  }
}

Figure Drawing::figure(std::string name, std::string_view title) const {
  const Point corner{std::floor(low_.x) - 6, std::floor(low_.y) - 6};
  const Point size = Point{std::ceil(high_.x) + 6, std::ceil(high_.y) + 6} - corner;
  return {
      std::move(name), size.x,
      html(
          R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="{0} {1} {2} {3}" width="{2}" height="{3}" role="img" color="#1c2430" font-family="Helvetica, Arial, sans-serif" stroke-linejoin="round"><title>{4}</title><rect class="paper" x="{0}" y="{1}" width="{2}" height="{3}" fill="#fff"/>{5}</svg>)",
          corner.x, corner.y, size.x, size.y, title, marks_)};
}

}  // namespace pilot
