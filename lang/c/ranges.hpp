// What values a node can take, whatever the data. A header leaves out the checks that this settles.
#pragma once

#include <vector>

#include "lang/ir/graph.hpp"

namespace pilot::c {

// The bounds hold in single precision too, as far as their signs and their being finite go.
struct Range {
  bool may_be_missing = true;
  double low = -infinity;
  double high = infinity;
};

// Follows a graph as it grows.
class Ranges {
 public:
  explicit Ranges(const Graph& graph) : graph_(graph) {}

  Range operator[](NodeId id);

 private:
  Range derive(const Node& node) const;

  const Graph& graph_;
  std::vector<Range> ranges_;
};

}  // namespace pilot::c
