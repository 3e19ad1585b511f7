#include "api/report/image.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <vector>

#include "lang/syntax/diagnostic.hpp"
#include "lang/syntax/files.hpp"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_WRITE_NO_STDIO
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

namespace pilot {
namespace {

constexpr size_t most_file_bytes = 200'000'000;
constexpr double most_pixels = 100e6;
constexpr size_t most_image_bytes = 375'000;  // before base64
constexpr size_t longest_side = 2000;

std::array<uint8_t, 3> heat_parts(double level) {
  constexpr std::array<std::array<double, 3>, 5> stops{
      {{255, 235, 150}, {255, 210, 100}, {252, 150, 60}, {215, 50, 50}, {140, 20, 110}}};
  const double place = std::clamp(level, 0.0, 1.0) * (stops.size() - 1);
  const size_t i = std::min(static_cast<size_t>(place), stops.size() - 2);
  std::array<uint8_t, 3> parts{};
  for (size_t k = 0; k < parts.size(); ++k)
    parts[k] = static_cast<uint8_t>(std::lerp(stops[i][k], stops[i + 1][k], place - double(i)));
  return parts;
}

void append(void* to, void* data, int size) {
  static_cast<std::string*>(to)->append(static_cast<const char*>(data), size);
}

// The mean of each square of `factor` pixels a side, on white where it is clear.
std::string shrunk_jpeg(const uint8_t* rgba, size_t width, size_t height, size_t factor) {
  const size_t columns = (width + factor - 1) / factor;
  const size_t rows = (height + factor - 1) / factor;
  std::vector<std::array<double, 4>> sums(columns * rows);
  for (size_t y = 0; y < height; ++y) {
    for (size_t x = 0; x < width; ++x, rgba += 4) {
      std::array<double, 4>& sum = sums[y / factor * columns + x / factor];
      for (size_t k = 0; k < 3; ++k) sum[k] += 255 + (rgba[k] - 255) * rgba[3] / 255.0;
      ++sum[3];
    }
  }
  std::vector<uint8_t> pixels;
  for (const std::array<double, 4>& sum : sums) {
    for (size_t k = 0; k < 3; ++k) pixels.push_back(static_cast<uint8_t>(sum[k] / sum[3]));
  }
  std::string bytes;
  stbi_write_jpg_to_func(append, &bytes, int(columns), int(rows), 3, pixels.data(), 85);
  return bytes;
}

}  // namespace

std::string heat_colour(double level) {
  const auto [red, green, blue] = heat_parts(level);
  return fmt::format("#{:02x}{:02x}{:02x}", red, green, blue);
}

double heat_opacity(double level) { return std::clamp(2.5 * level, 0.0, 0.85); }

Html heat_image(std::span<const double> levels, size_t columns) {
  constexpr double shades = 64;  // more would only make the file larger
  std::vector<uint8_t> pixels;
  for (const double exact : levels) {
    const double level = exact > 0 ? std::round(exact * shades) / shades : 0;
    std::ranges::copy(heat_parts(level), std::back_inserter(pixels));
    pixels.push_back(static_cast<uint8_t>(255 * heat_opacity(level)));
  }
  std::string bytes;
  if (stbi_write_png_to_func(append, &bytes, int(columns), int(levels.size() / columns), 4,
                             pixels.data(), 0) == 0)
    throw std::bad_alloc();
  return html("data:image/png;base64,{}", base64(bytes));
}

Backdrop read_backdrop(const std::string& path) {
  const std::string file = read_file(path, most_file_bytes);
  const auto* bytes = reinterpret_cast<const stbi_uc*>(file.data());
  int width = 0;
  int height = 0;
  int channels = 0;
  if (stbi_info_from_memory(bytes, int(file.size()), &width, &height, &channels) == 0)
    throw UserError(path, "this is not a PNG or JPEG picture");
  if (double(width) * height > most_pixels)
    throw UserError(path, "a picture may have at most 100 million pixels");
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(bytes, int(file.size()), &width, &height, &channels, 4),
      stbi_image_free);
  if (!pixels)
    throw UserError(path, fmt::format("the picture is damaged: {}", stbi_failure_reason()));
  for (size_t factor = (std::max(width, height) - 1) / longest_side + 1;; ++factor) {
    const std::string jpeg = shrunk_jpeg(pixels.get(), width, height, factor);
    if (jpeg.size() <= most_image_bytes)
      return {double(width), double(height), html("data:image/jpeg;base64,{}", base64(jpeg))};
  }
}

}  // namespace pilot
