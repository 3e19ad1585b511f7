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

// The cuts of a sorted sample that leave the least squared error, by dynamic programming.
class Partitions {
 public:
  struct Best {
    double error = HUGE_VAL;
    std::vector<size_t> ends;
  };

  explicit Partitions(const Series& sorted) : sums_{0}, squares_{0}, best_(sorted.size() + 1) {
    for (const double value : sorted) {
      const double x = value - sorted[sorted.size() / 2];
      sums_.push_back(sums_.back() + x);
      squares_.push_back(squares_.back() + x * x);
    }
    best_[0].error = 0;
  }

  // With one part more than the last call gave.
  Best next() {
    for (size_t end = best_.size(); end-- > 0;) {
      size_t chosen = 0;
      double least = HUGE_VAL;
      for (size_t begin = 0; begin < end; ++begin) {
        const double sum = sums_[end] - sums_[begin];
        const double error = best_[begin].error + squares_[end] - squares_[begin] -
                             sum * sum / static_cast<double>(end - begin);
        if (error < least) chosen = begin;
        least = std::min(least, error);
      }
      best_[end] = {least, best_[chosen].ends};
      best_[end].ends.push_back(end);
    }
    return best_.back();
  }

 private:
  Series sums_;
  Series squares_;
  std::vector<Best> best_;
};

// The log-likelihood, a value, of normal levels with one spread. Cutting a flat stretch in two
// leaves it as it was, and cutting a bell lowers it.
double merit(const Partitions::Best& parts, double least_error) {
  double sum = -0.5 * std::log(std::max(parts.error, least_error));
  size_t begin = 0;
  for (const size_t end : parts.ends) {
    const double share = static_cast<double>(end - begin) / static_cast<double>(parts.ends.back());
    sum += share * std::log(share);
    begin = end;
  }
  return sum;
}

size_t level_of(double value, const std::vector<double>& bounds) {
  return static_cast<size_t>(std::ranges::lower_bound(bounds, value) - bounds.begin());
}

}  // namespace

std::vector<double> level_bounds(const Series& values, std::optional<size_t> count) {
  const Series sorted = quantiles(values);
  if (sorted.size() < count.value_or(2)) return Series(count.value_or(2) - 1);
  Partitions partitions(sorted);
  const double least_error = 1e-4 * partitions.next().error;
  Partitions::Best best = partitions.next();
  for (size_t parts = 3; parts <= std::min(count.value_or(4), sorted.size()); ++parts) {
    Partitions::Best finer = partitions.next();
    if (count || merit(finer, least_error) > merit(best, least_error) + 0.05)
      best = std::move(finer);
  }
  best.ends.pop_back();
  Series bounds;
  for (const size_t end : best.ends) bounds.push_back(std::midpoint(sorted[end - 1], sorted[end]));
  return bounds;
}

std::vector<double> level_means(const Series& values, const Series& leader,
                                const std::vector<double>& bounds) {
  Series means(bounds.size() + 1);
  Series counts(means.size());
  for (size_t t = 0; t < values.size(); ++t) {
    if (!std::isfinite(values[t]) || std::isnan(leader[t])) continue;
    const size_t level = level_of(leader[t], bounds);
    means[level] += (values[t] - means[level]) / ++counts[level];
  }
  for (size_t level = 1; level < means.size(); ++level) {
    if (counts[level] == 0) means[level] = means[level - 1];
  }
  return means;
}

double steppiness(const Series& values, std::span<const Episode> episodes) {
  const Series bounds = level_bounds(values, 2);
  const Series means = level_means(values, values, bounds);
  double steps = 0;
  double high = 0;
  double crossings = 0;
  double jumps = 0;
  for (const Episode& episode : episodes) {
    for (size_t t = episode.begin + 1; t < episode.end; ++t) {
      const double jump = std::fabs(values[t] - values[t - 1]);
      if (!std::isfinite(jump)) continue;
      ++steps;
      high += values[t] > bounds[0] ? 1 : 0;
      if ((values[t] > bounds[0]) == (values[t - 1] > bounds[0])) continue;
      ++crossings;
      jumps += std::min(1.0, jump / (means[1] - means[0]));
    }
  }
  const double by_chance = 2 * high * (1 - high / steps);
  return crossings == 0 || crossings >= by_chance ? 0
                                                  : jumps / crossings * (1 - crossings / by_chance);
}

}  // namespace pilot::starter
