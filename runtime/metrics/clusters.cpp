#include "runtime/metrics/clusters.hpp"

#include <algorithm>
#include <cmath>

namespace pilot {
namespace {

constexpr size_t most_clusters = 64;  // more would narrow an interval by 2 % at most
constexpr size_t stretch_count = 20;
constexpr size_t lead_frames = 1000;

Cluster cluster_between(const Table& table, size_t begin, size_t end) {
  Cluster cluster;
  for (size_t t = begin; t < end; t = cluster.stretches.back().end) {
    const Episode& episode = table.episode_of(t);
    const size_t from = t - std::min(t - episode.begin, lead_frames);
    if (from < t) cluster.lead.push_back({.begin = from, .end = t});
    cluster.stretches.push_back({.begin = from, .end = std::min(end, episode.end)});
  }
  return cluster;
}

// The 97.5 % point of Student's t, to within half a per cent from one degree of freedom up.
double student_bound(double degrees) {
  const double x = 1 / std::max(degrees, 1.0);
  return 1.96 * std::exp(x * (1.2104 + x * (0.79 - 0.131 * x)));
}

}  // namespace

std::vector<Cluster> clusters_of(const Table& table) {
  const std::vector<Group> groups = table.groups();
  std::vector<Cluster> clusters;
  if (groups.size() < fewest_groups) {
    const size_t count = std::min(stretch_count, table.frames());
    for (size_t i = 0; i < count; ++i) {
      clusters.push_back(
          cluster_between(table, i * table.frames() / count, (i + 1) * table.frames() / count));
    }
    return clusters;
  }
  clusters.resize(std::min(groups.size(), most_clusters));
  for (size_t g = 0; g < groups.size(); ++g) {
    std::vector<Episode>& own = clusters[g % clusters.size()].stretches;
    own.insert(own.end(), groups[g].episodes.begin(), groups[g].episodes.end());
  }
  return clusters;
}

double clustered_reach(std::span<const Influence> clusters) {
  double all_pulls = 0;
  double all_leverage = 0;
  for (const auto [pull, leverage] : clusters) {
    all_pulls += pull;
    all_leverage += std::max(leverage, 0.0);
  }
  if (!(all_leverage > 0)) return 0;
  double variance = 0;
  double unevenness = 0;  // the inverse of the degrees of freedom
  double earlier = 0;
  for (const auto [pull, leverage] : clusters) {
    const double share = std::max(leverage, 0.0) / all_leverage;
    // A cluster draws the estimate toward itself, and so seems to stray less than it does.
    const double inflation = 1 / std::max(1 - share, 1e-3);
    variance += inflation * std::pow(pull - share * all_pulls, 2);
    unevenness += share * share * (1 + 2 * inflation * earlier);
    earlier += share * share * inflation;
  }
  return student_bound(1 / unevenness) * std::sqrt(variance);
}

Pooled around(double value, std::span<const Influence> clusters) {
  const double reach = clustered_reach(clusters);
  return {value, value - reach, value + reach};
}

}  // namespace pilot
