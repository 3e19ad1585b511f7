#include "api/report/picture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <new>

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_WRITE_NO_STDIO
#include <stb/stb_easy_font.h>
#include <stb/stb_image_write.h>

namespace pilot {
namespace {

constexpr int font_scale = 2;
constexpr int channels = 3;

uint8_t between(uint8_t from, uint8_t to, double share) {
  return static_cast<uint8_t>(std::lround(from + (to - from) * share));
}

std::string printable(std::string words) {
  std::erase_if(words, [](uint8_t byte) { return (byte & 0xC0U) == 0x80U; });
  std::ranges::replace_if(words, [](uint8_t byte) { return byte < ' ' || byte > '~'; }, '?');
  return words;
}

}  // namespace

Colour heat_colour(double level) {
  constexpr std::array<Colour, 5> stops{
      {{255, 255, 255}, {255, 228, 140}, {252, 150, 60}, {210, 45, 50}, {95, 10, 85}}};
  const double place = std::clamp(level, 0.0, 1.0) * (stops.size() - 1);
  const size_t i = std::min(static_cast<size_t>(place), stops.size() - 2);
  const double share = place - static_cast<double>(i);
  const auto mixed = [&](uint8_t Colour::* part) {
    return between(stops[i].*part, stops[i + 1].*part, share);
  };
  return {mixed(&Colour::red), mixed(&Colour::green), mixed(&Colour::blue)};
}

Picture::Picture(int width, int height)
    : width_(width), height_(height), pixels_(size_t{channels} * width * height, 255) {}

void Picture::blend(int x, int y, Colour colour, double opacity) {
  if (x < 0 || x >= width_ || y < 0 || y >= height_) return;
  uint8_t* pixel = &pixels_[(static_cast<size_t>(y) * width_ + x) * channels];
  for (const uint8_t part : {colour.red, colour.green, colour.blue}) {
    *pixel = between(*pixel, part, opacity);
    ++pixel;
  }
}

// Each pixel is covered by how far its middle lies within the line, which smooths the edges.
void Picture::line(Point from, Point to, Colour colour, double thickness, double opacity) {
  const double dx = to.x - from.x;
  const double dy = to.y - from.y;
  if (!std::isfinite(dx + dy)) return;
  const auto range = [&](double a, double b, double size) {
    return std::pair(static_cast<int>(std::clamp(std::min(a, b) - thickness, 0.0, size)),
                     static_cast<int>(std::clamp(std::max(a, b) + thickness, 0.0, size)));
  };
  const auto [left, right] = range(from.x, to.x, width_);
  const auto [top, bottom] = range(from.y, to.y, height_);
  for (int y = top; y <= bottom; ++y) {
    for (int x = left; x <= right; ++x) {
      const Point offset{x - from.x, y - from.y};
      const double along =
          std::clamp((offset.x * dx + offset.y * dy) / std::max(dx * dx + dy * dy, 1e-9), 0.0, 1.0);
      const double cover =
          (thickness + 1) / 2 - std::hypot(offset.x - along * dx, offset.y - along * dy);
      if (cover > 0) blend(x, y, colour, opacity * std::min(cover, 1.0));
    }
  }
}

void Picture::dot(Point at, Colour colour, double diameter, double opacity) {
  line(at, at, colour, diameter, opacity);
}

void Picture::outline(Point low, Point high, Colour colour, double thickness) {
  line(low, {high.x, low.y}, colour, thickness);
  line(low, {low.x, high.y}, colour, thickness);
  line(high, {high.x, low.y}, colour, thickness);
  line(high, {low.x, high.y}, colour, thickness);
}

double Picture::text_width(const std::string& words) {
  return font_scale * stb_easy_font_width(printable(words).data());
}

void Picture::text(Point at, const std::string& words, double align, Colour colour) {
  struct Corner {
    float x, y, z, colour;
  };
  constexpr size_t most_corners_a_letter = 64;
  std::vector<Corner> corners((words.size() + 1) * most_corners_a_letter);
  const int quads = stb_easy_font_print(0, 0, printable(words).data(), nullptr, corners.data(),
                                        static_cast<int>(corners.size() * sizeof(Corner)));
  const auto left = static_cast<int>(at.x - align * text_width(words));
  const auto top = static_cast<int>(at.y) - text_height / 2;
  const auto scaled = [](float place) { return static_cast<int>(place) * font_scale; };
  for (size_t quad = 0; quad < static_cast<size_t>(quads); ++quad) {
    const Corner& low = corners[4 * quad];
    const Corner& high = corners[4 * quad + 2];
    for (int y = scaled(low.y); y < scaled(high.y); ++y) {
      for (int x = scaled(low.x); x < scaled(high.x); ++x) blend(left + x, top + y, colour);
    }
  }
}

std::string Picture::png() const {
  std::string bytes;
  const auto append = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<const char*>(data), size);
  };
  if (stbi_write_png_to_func(append, &bytes, width_, height_, channels, pixels_.data(), 0) == 0)
    throw std::bad_alloc();
  return bytes;
}

std::vector<double> Axis::ticks(double spacing) const {
  const double rough = (high - low) * spacing / std::fabs(to - from);
  const double power = std::pow(10, std::floor(std::log10(rough)));
  const double step = power * (rough <= 2 * power ? 2 : rough <= 5 * power ? 5 : 10);
  std::vector<double> values;
  for (int i = 0; i <= std::fabs(to - from) / spacing; ++i) {
    const double value = (std::ceil(low / step) + i) * step;
    if (value <= high) values.push_back(value);
  }
  return values;
}

void draw_axes(Picture& picture, const Axis& x, const Axis& y) {
  const double bottom = std::max(y.from, y.to);
  picture.outline({x.from, y.from}, {x.to, y.to}, Picture::ink);
  for (const double value : x.ticks(120)) {
    const double at = std::round(x.pixel(value));
    picture.line({at, bottom}, {at, bottom + 5}, Picture::ink);
    picture.text({at, bottom + 18}, fmt::format("{:.7g}", value), 0.5);
  }
  for (const double value : y.ticks(40)) {
    const double at = std::round(y.pixel(value));
    picture.line({x.from - 5, at}, {x.from, at}, Picture::ink);
    picture.text({x.from - 8, at}, fmt::format("{:.7g}", value), 1);
  }
}

}  // namespace pilot
