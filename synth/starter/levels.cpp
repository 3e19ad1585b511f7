#include "synth/starter/levels.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pilot::starter {
namespace {

// At most 400 evenly spaced quantiles, which also leaves the wildest outliers out.
Series quantiles(const Series& values) {
  constexpr size_t most = 400;
  Series sorted;
  for (size_t t = 0; t < values.size(); t += 1 + values.size() / 20'000) {
    if (std::isfinite(values[t])) sorted.push_back(values[t]);
  }
  std::ranges::sort(sorted);
  Series picked(std::min(most, sorted.size()));
  for (size_t i = 0; i < picked.size(); ++i)
    picked[i] = sorted[(2 * i + 1) * sorted.size() / (2 * picked.size())];
  return picked;
}

struct Levels {
  double bound = 0;
  double gap = 0;  // between their means
};

// The cut in two that leaves the least squared error.
Levels two_levels(const Series& sorted) {
  const double total = std::accumulate(sorted.begin(), sorted.end(), 0.0);
  Levels best;
  double most = 0;
  double sum = 0;
  for (size_t i = 1; i < sorted.size(); ++i) {
    sum += sorted[i - 1];
    const auto below = static_cast<double>(i);
    const auto above = static_cast<double>(sorted.size() - i);
    const double gap = (total - sum) / above - sum / below;
    if (below * above * gap * gap <= most) continue;
    most = below * above * gap * gap;
    best = {std::midpoint(sorted[i - 1], sorted[i]), gap};
  }
  return best;
}

}  // namespace

double steppiness(const Series& values, const Order& order) {
  const Levels cut = two_levels(quantiles(values));
  double steps = 0;
  double high = 0;
  double crossings = 0;
  double jumps = 0;
  order.each_step(values, [&](size_t from, size_t to) {
    const double jump = std::fabs(values[to] - values[from]);
    if (!std::isfinite(jump)) return;
    ++steps;
    high += values[to] > cut.bound ? 1 : 0;
    if ((values[to] > cut.bound) == (values[from] > cut.bound)) return;
    ++crossings;
    jumps += std::min(1.0, jump / cut.gap);
  });
  const double by_chance = 2 * high * (1 - high / steps);
  return crossings == 0 || crossings >= by_chance ? 0
                                                  : jumps / crossings * (1 - crossings / by_chance);
}

}  // namespace pilot::starter
