#include "api/report/packing.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "api/report/html.hpp"
#include "runtime/metrics/visits.hpp"

namespace pilot {
namespace {

constexpr int full_digits = 6;
constexpr int fewer_digits = 4;

void put(std::string& bytes, uint64_t number) {
  for (; number >= 0x80; number >>= 7U) bytes += static_cast<char>(number | 0x80U);
  bytes += static_cast<char>(number);
}

// The power of ten that leaves this many digits of the spread of most values, or fewer if the
// values themselves have no more.
int power_for(std::span<const double> values, int digits) {
  Series sample;
  for (size_t t = 0; t < values.size(); t += values.size() / 4001 + 1) {
    if (std::isfinite(values[t])) sample.push_back(values[t]);
  }
  if (sample.empty())
    std::ranges::copy_if(values, std::back_inserter(sample),
                         [](double value) { return std::isfinite(value); });
  std::ranges::sort(sample);
  double spread = 0;
  for (const double share : {0.25, 0.01, 0.0}) {
    if (!std::isnormal(spread))
      spread = quantile_of(sample, 1 - share) - quantile_of(sample, share);
  }
  if (!std::isnormal(spread)) spread = std::fabs(quantile_of(sample, 0));
  const int top = std::isnormal(spread) ? static_cast<int>(std::floor(std::log10(spread))) : 0;
  const int finest = std::clamp(top + 1 - digits, -290, 290);
  for (int power = std::clamp(top, finest, 290); power > finest; --power) {
    const double scale = std::pow(10.0, -power);
    const double slack = std::pow(10.0, finest - power) / 2;
    const auto has_more = [&](double value) {
      return std::fabs(value * scale - std::rint(value * scale)) > slack;
    };
    if (std::ranges::none_of(values, has_more)) return power;
  }
  return finest;
}

// As variable-length numbers: the count, each frame's distance from the one before, and each value.
// That is 0 if missing, 1 before the eight bytes of a huge one, or else 2 more than the zigzag code
// of its change.
std::string encoded(std::span<const double> values, std::span<const size_t> frames, int power) {
  std::string bytes;
  put(bytes, frames.size());
  for (size_t i = 0; i < frames.size(); ++i) put(bytes, frames[i] - (i == 0 ? 0 : frames[i - 1]));
  const double scale = std::pow(10.0, -power);
  int64_t last = 0;
  for (const size_t t : frames) {
    if (std::isnan(values[t])) {
      put(bytes, 0);
    } else if (std::fabs(values[t] * scale) > 1e15) {
      put(bytes, 1);
      for (unsigned shift = 0; shift < 64; shift += 8)
        bytes += static_cast<char>(std::bit_cast<uint64_t>(values[t]) >> shift);
    } else {
      const int64_t next = std::llrint(values[t] * scale);
      put(bytes,
          static_cast<uint64_t>(2 + (next >= last ? 2 * (next - last) : 2 * (last - next) - 1)));
      last = next;
    }
  }
  return packed_bytes(bytes);
}

Packed with_digits(std::span<const double> values, int digits) {
  std::vector<size_t> changes;
  for (size_t t = 0; t < values.size(); ++t) {
    if (t == 0 || std::bit_cast<uint64_t>(values[t]) != std::bit_cast<uint64_t>(values[t - 1]))
      changes.push_back(t);
  }
  const int power = power_for(values, digits);
  return {encoded(values, changes, power), power};
}

// Judged by stretches spread over the values.
size_t size_with(std::span<const double> values, int digits) {
  constexpr size_t stretch = 256;
  Series sample;
  for (size_t t = 0; t < values.size(); t += std::max(stretch, values.size() / 50)) {
    const auto part = values.subspan(t, std::min(stretch, values.size() - t));
    sample.insert(sample.end(), part.begin(), part.end());
  }
  return with_digits(sample, digits).data.size() * values.size() / sample.size();
}

std::vector<size_t> thinned(std::span<const double> values, std::span<const size_t> events,
                            size_t stride) {
  std::vector<size_t> frames;
  for (size_t begin = 0; begin < values.size(); begin += stride) {
    size_t least = begin;
    size_t most = begin;
    std::optional<size_t> missing;
    for (size_t t = begin; t < std::min(begin + stride, values.size()); ++t) {
      if (std::isnan(values[t])) missing = t;
      if (values[t] < values[least] || std::isnan(values[least])) least = t;
      if (values[t] > values[most] || std::isnan(values[most])) most = t;
    }
    std::array kept{least, most, missing.value_or(least)};
    std::ranges::sort(kept);
    frames.insert(frames.end(), kept.begin(), kept.end());
  }
  if (events.size() <= values.size() / stride)
    std::ranges::inplace_merge(frames, frames.insert(frames.end(), events.begin(), events.end()));
  frames.erase(std::ranges::unique(frames).begin(), frames.end());
  return frames;
}

}  // namespace

std::string packed_bytes(std::string_view bytes) {
  uLongf size = compressBound(bytes.size());
  std::string deflated(size, 0);
  if (compress2(reinterpret_cast<Bytef*>(deflated.data()), &size,
                reinterpret_cast<const Bytef*>(bytes.data()), bytes.size(), Z_BEST_SPEED) != Z_OK)
    throw std::bad_alloc();
  return base64({deflated.data(), size}).markup;
}

Packed packed_whole(std::span<const double> values) { return with_digits(values, full_digits); }

size_t likely_size(std::span<const double> values) { return size_with(values, full_digits); }

Packed packed_within(std::span<const double> values, std::span<const size_t> events,
                     size_t most_bytes) {
  size_t size = 0;
  for (const int digits : {full_digits, fewer_digits}) {
    size = size_with(values, digits);
    if (size > most_bytes) continue;
    Packed packed = with_digits(values, digits);
    size = packed.data.size();
    if (size <= most_bytes) return packed;
  }
  // A run's two values, with their frames, take about as much as three of all frames.
  Packed packed{.power = power_for(values, fewer_digits), .stride = 3};
  do {
    packed.stride = packed.stride * size * 21 / (20 * most_bytes + 1) + 1;
    packed.data = encoded(values, thinned(values, events, packed.stride), packed.power);
    size = packed.data.size();
  } while (size > most_bytes && packed.stride < values.size());
  return packed;
}

}  // namespace pilot
