#include "synth/features/statistics.hpp"

#include <algorithm>
#include <cmath>

#include "synth/random.hpp"

namespace pilot {
namespace {

std::vector<double> finite(std::span<const double> values) {
  std::vector<double> kept;
  kept.reserve(values.size());
  std::ranges::copy_if(values, std::back_inserter(kept), [](double x) { return std::isfinite(x); });
  return kept;
}

uint64_t fingerprint(std::span<const double> values, const Summary& summary) {
  uint64_t rising = 0;
  uint64_t falling = 0;
  const double scale = summary.spread > 0 ? 4099 / summary.spread : 0;
  for (const double x : values) {
    const double z = std::isinf(x) ? x : (x - summary.centre) * scale;
    const auto level = std::isnan(z) ? 0 : static_cast<int64_t>(std::clamp(z, -1e6, 1e6));
    rising = rising * 1099511628211U + static_cast<uint64_t>(std::isnan(z) ? 7654321 : level);
    falling = falling * 1099511628211U + static_cast<uint64_t>(std::isnan(z) ? 7654321 : -level);
  }
  return mix(std::min(rising, falling), 0);
}

}  // namespace

std::vector<double> sorted_finite(std::span<const double> values) {
  std::vector<double> sorted = finite(values);
  std::ranges::sort(sorted);
  return sorted;
}

Summary summarize(std::span<const double> values) {
  Summary summary;
  summary.has_missing = std::ranges::any_of(values, [](double x) { return std::isnan(x); });
  summary.varies = std::ranges::adjacent_find(values, std::not_equal_to()) != values.end();
  std::vector<double> kept = finite(values);
  if (!kept.empty()) {
    const size_t last = kept.size() - 1;
    const auto at = [&](size_t rank) { return kept.begin() + static_cast<ptrdiff_t>(rank); };
    const size_t tenth = last / 10;
    std::nth_element(kept.begin(), at(tenth), kept.end());
    const double low = *at(tenth);
    std::nth_element(at(tenth), at(last - tenth), kept.end());
    const double high = *at(last - tenth);
    // Halfway between the deciles, which a change of sign mirrors exactly.
    summary.centre = low / 2 + high / 2;
    const auto [least, most] = std::ranges::minmax(kept);
    const double noise = 1e-13 * std::max(std::fabs(low), std::fabs(high));
    summary.spread = high - low > noise          ? (high / 2 - low / 2) / 1.28
                     : most - least > 10 * noise ? (most / 4 - least / 4)
                                                 : 0;
    summary.nears_zero = least < 0.05 * high && most > 0.05 * low;
  }
  summary.fingerprint = fingerprint(values, summary);
  return summary;
}

}  // namespace pilot
