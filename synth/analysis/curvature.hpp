// The likelihood's slopes and curvature near fitted numbers, cluster by cluster.
#pragma once

#include <vector>

#include "synth/fit/fit.hpp"

namespace pilot {

// Which numbers can be nudged in one pass over the data. Labels on nearly every frame part each
// action's rules and distributions from those of the others, so a pass serves one number of each
// action.
struct Passes {
  Passes(const Model& model, const Table& table);

  size_t count = 0;
  std::vector<size_t> pass;                  // by parameter
  std::vector<std::optional<size_t>> owner;  // by parameter; none if several actions share it
};

// Takes the fit the rest of the way to its optimum, by Newton's method. Gives half the width of
// each number's 95 % interval as a distance of NumberFit::moved(), or infinity where the data is
// flat.
std::vector<double> settle(NumberFit& fit, const Model& model, const Table& table,
                           const Passes& passes);

}  // namespace pilot
