#include "synth/features/statistics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "lang/ir/graph.hpp"

namespace pilot {

std::pair<double, double> finite_range(std::span<const double> values) {
  double least = infinity;
  double most = -infinity;
  for (const double x : values) {
    least = x < least && x > -infinity ? x : least;
    most = x > most && x < infinity ? x : most;
  }
  return {least, most};
}

std::vector<double> sorted_finite(std::span<const double> values) {
  std::vector<double> sorted;
  sorted.reserve(values.size());
  std::ranges::copy_if(values, std::back_inserter(sorted),
                       [](double x) { return std::isfinite(x); });
  std::ranges::sort(sorted);
  return sorted;
}

Summary summarize(std::span<const double> values) {
  const std::vector<double> sorted = sorted_finite(values);
  if (sorted.empty()) return {};
  const size_t last = sorted.size() - 1;
  const auto ends = [&](size_t parts) {
    return std::pair(sorted[last / parts], sorted[last - last / parts]);
  };
  const auto [low, high] = ends(10);
  const double noise = 1e-13 * std::max(std::fabs(low), std::fabs(high));
  // Halfway between the deciles, which a change of sign mirrors exactly.
  Summary summary{.centre = low / 2 + high / 2, .low = sorted.front(), .high = sorted.back()};
  if (high - low > noise) {
    summary.spread = (high / 2 - low / 2) / 1.28;
    std::tie(summary.low, summary.high) = ends(100);
  } else if (summary.high - summary.low > 10 * noise) {
    summary.spread = summary.high / 4 - summary.low / 4;
  }
  return summary;
}

double roundest(double value, const std::function<bool(double)>& acceptable) {
  if (value == 0 || !std::isfinite(value)) return value;
  double tried = missing_value;
  const int top = static_cast<int>(std::floor(std::log10(std::fabs(value)))) + 1;
  for (int exponent = top; exponent > top - 16; --exponent) {
    for (const int step : {10, 5}) {
      const double count = std::round(value / (step * std::pow(10.0, exponent - 1)));
      // By way of its decimal spelling, so that it prints as short as it is.
      const double round =
          std::strtod(fmt::format("{:.0f}e{}", count * step, exponent - 1).c_str(), nullptr) + 0.0;
      if (std::exchange(tried, round) != round && (round == value || acceptable(round)))
        return round;
    }
  }
  return value;
}

double round_within(double value, double error) {
  return roundest(value, [&](double round) { return std::fabs(round - value) <= error; });
}

}  // namespace pilot
