// The parts of a table that count as independent, and how far their disagreement moves an estimate.
#pragma once

#include <span>
#include <vector>

#include "runtime/data/table.hpp"

namespace pilot {

// Fewer groups than this say too little about how groups differ.
inline constexpr size_t fewest_groups = 3;

// Its log-likelihood is that of `stretches` less that of `lead`, the frames that the first of them
// holds only so that windows and beliefs are as they would be without a cut.
struct Cluster {
  std::vector<Episode> stretches;
  std::vector<Episode> lead;
};

// Whole groups or, if there are too few, consecutive stretches of equal length.
std::vector<Cluster> clusters_of(const Table& table);

// What one cluster does to one estimate.
struct Influence {
  double pull = 0;      // how far its slope moves the estimate
  double leverage = 0;  // its share of the information
};

// Half the width of a 95 % interval: the sandwich estimate with Bell and McCaffrey's correction and
// degrees of freedom, each cluster's leverage taken as one number.
double clustered_reach(std::span<const Influence> clusters);

// A figure over all clusters, with its 95 % interval.
struct Pooled {
  double value = 0;
  double low = 0;
  double high = 0;
};

Pooled around(double value, std::span<const Influence> clusters);

}  // namespace pilot
