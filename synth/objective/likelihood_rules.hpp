// The rules' part in a Likelihood: forward-backward, and the slopes of the rules' numbers.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "lang/ir/derive.hpp"
#include "synth/objective/likelihood.hpp"

namespace pilot {

// The derivatives of a weighted sum, as nodes of the graph that it stands in.
struct WeightedSlopes {
  WeightedSlopes() = default;
  WeightedSlopes(Graph& graph, std::span<const Weighted> sum);

  // Adds up their values over the view's frames.
  void add(const Graph& graph, const View& view, std::span<const double> parameters,
           Likelihood::Result& result) const;

  std::vector<size_t> of;  // the parameters
  std::vector<NodeId> nodes;
};

class RuleLikelihood {
 public:
  // Some whole episodes, with frames counted from the first.
  struct Piece {
    size_t index = 0;
    const View& view;
    std::span<const int8_t> labels;  // those that are certain; may be empty
    const Series& emission;          // as Emissions::ratios
    Series& occupancy;               // likewise, to take the posterior; empty with no gradient
    Likelihood::Result& result;
  };
  // Calls its argument on each piece, in parallel, and adds up the results.
  using EachPiece = std::function<Likelihood::Result(const std::function<void(const Piece&)>&)>;

  // `rules` has each rule's probability and complement, and reads the pieces' `columns` columns.
  static std::unique_ptr<RuleLikelihood> of(const Model& model, Formula rules, size_t columns,
                                            double leak);

  virtual ~RuleLikelihood() = default;
  virtual Likelihood::Result run(std::span<const double> parameters, bool backward, size_t pieces,
                                 const EachPiece& each_piece) const = 0;
};

}  // namespace pilot
