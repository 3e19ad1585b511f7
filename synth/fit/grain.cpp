#include "synth/fit/grain.hpp"

#include <algorithm>
#include <cmath>

#include "lang/ir/graph.hpp"
#include "synth/features/statistics.hpp"
#include "synth/fit/tuning.hpp"

namespace pilot {
namespace {

using Values = std::vector<double>;

double resolution_of(const Values& sorted) {
  double gap = infinity;
  size_t distinct = 1;
  for (size_t i = 1; i < sorted.size(); ++i) {
    const double step = sorted[i] - sorted[i - 1];
    if (step <= 1e-13 * std::fabs(sorted[i])) continue;
    gap = std::min(gap, step);
    ++distinct;
  }
  if (distinct == 1 || 20 * distinct > 19 * sorted.size()) return 0;
  // Two or three values are levels, and say little about a grid.
  return distinct < 4 ? gap / 10 : gap;
}

bool is_atom(const Values& sorted, double value, double resolution) {
  const auto within = [&](double reach) {
    return static_cast<double>(std::ranges::upper_bound(sorted, value + reach) -
                               std::ranges::lower_bound(sorted, value - reach));
  };
  const double count = within(0);
  const double each_neighbour = (within(1.5 * resolution) - count) / 2;
  return count > fit_tuning.atom_share * static_cast<double>(sorted.size()) &&
         count > 5 + 10 * each_neighbour;
}

// The lower quartile of the changes, at the lag where that is least, as the actions may cycle.
double noise_of(std::span<const double> values, const std::vector<bool>& atoms) {
  double least = infinity;
  for (size_t lag = 1; lag <= fit_tuning.most_actions && lag < values.size(); ++lag) {
    const Values changes = sorted_sample(values.size() - lag, 1000, [&](size_t t) {
      return atoms[t] || atoms[t + lag] ? missing_value : std::fabs(values[t + lag] - values[t]);
    });
    if (changes.size() >= 10) least = std::min(least, changes[changes.size() / 4]);
  }
  return std::isfinite(least) ? least : 0;
}

}  // namespace

Grain::Grain(std::span<const double> values) {
  const Values sorted = sorted_sample(values.size(), 8000, [&](size_t t) { return values[t]; });
  if (sorted.empty()) return;
  resolution = resolution_of(sorted);
  // On a coarse grid an honest spread may be under a step. At half a step, a normal density still
  // adds up to 1 over the grid.
  floor = std::clamp(summarize(sorted).spread / 20, resolution / 2, resolution);
  floor = round_within(floor, floor / 100);

  Values heaped;
  for (size_t i = 1; i < sorted.size(); ++i) {
    const bool repeats = sorted[i] == sorted[i - 1] && (i == 1 || sorted[i] != sorted[i - 2]);
    if (repeats && is_atom(sorted, sorted[i], resolution)) heaped.push_back(sorted[i]);
  }
  const auto change = [&](size_t t) { return t == 0 ? missing_value : values[t] - values[t - 1]; };
  const bool sticks = is_atom(sorted_sample(values.size(), 8000, change), 0, resolution);
  if (heaped.empty() && !sticks) return;
  clamped_below = !heaped.empty() && heaped[0] == sorted[0];
  for (size_t t = 0; t < values.size(); ++t) {
    atoms.push_back((sticks && change(t) == 0) ||
                    (!std::isnan(values[t]) && std::ranges::binary_search(heaped, values[t])));
  }
  const double noise = noise_of(values, atoms);
  atom_floor = std::max(floor, round_within(noise, noise / 10));
}

}  // namespace pilot
