// One hole's share of the fit, as in EM: weighted frames on which it should fire or pass. It is far
// cheaper than the whole, and tells which mutants deserve an exact score.
#pragma once

#include <unordered_map>

#include "synth/search/panel.hpp"

namespace pilot {

// For one thread.
class Problem {
 public:
  // The weights are those of the panel's frames. It keeps about `most` of them.
  Problem(Scorer& scorer, Panel& panel, const Weights& weights, size_t most, Random& random);

  const std::vector<uint32_t>& rows() const { return rows_; }  // of the panel
  const Weights& weights() const { return weights_; }

  // Fits the numbers that are free, and gives the loss.
  double fit(Clause& condition, const TieTest& is_free);

  // The weights that are left to `part` inside a condition, which is `if_true` where the part holds
  // and `if_false` where it does not.
  Weights narrowed(const Clause& part, const Clause& if_true, const Clause& if_false);

 private:
  std::vector<const float*> columns(const Clause& condition);
  std::pair<Floats, Floats> probabilities(const Clause& condition);

  Scorer& scorer_;
  Panel& panel_;
  std::vector<uint32_t> rows_;
  Weights weights_;
  std::unordered_map<const Feature*, Floats> columns_;
};

}  // namespace pilot
