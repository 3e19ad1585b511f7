// One hole's share of the likelihood, given the posterior: weighted frames on which it should fire
// or pass. It is a lower bound on what a change gains, and far cheaper than the whole.
#pragma once

#include <unordered_map>

#include "synth/objective/scorer.hpp"
#include "synth/random.hpp"

namespace pilot {

// For one thread.
class Problem {
 public:
  // Keeps about `most_rows` frames, preferring those that the present rule gets wrong.
  Problem(Scorer& scorer, const Draft& draft, size_t site, const std::vector<RuleWeights>& weights,
          size_t most_rows, Random& random);

  size_t rows() const { return fired.size(); }
  double switches() const { return switches_; }
  // The least loss that any condition could have.
  double entropy() const { return entropy_; }
  const float* column(const Feature* feature);

  // Fits the numbers that are not tied to `fixed`, and gives the loss.
  double fit(Clause& condition, std::span<const Token> fixed);

  // The weights that are left to the predicate at `place`, given the rest of the condition.
  void weights_at(Clause condition, size_t place, Floats& to_fire, Floats& to_pass);

  Floats fired;
  Floats passed;

 private:
  struct Row {
    uint32_t use;
    uint32_t slot;
  };
  std::vector<Row> choose_rows(const std::vector<RuleWeights>& weights, size_t most_rows,
                               Random& random);
  void find_context(const Draft& draft, size_t site, const std::vector<Row>& rows);
  Clause in_context(Clause condition) const;
  std::vector<const float*> columns(const Clause& condition);
  std::pair<Floats, Floats> probabilities(const Clause& condition);

  Scorer& scorer_;
  std::vector<uint32_t> frames_;
  std::optional<Sample> sample_;
  std::unordered_map<const Feature*, Floats> columns_;
  // Whatever the sketch puts round the hole comes to `floor or (hole and gate)`.
  Feature floor_;
  Feature gate_;
  double switches_ = 0;
  double entropy_ = 0;
};

}  // namespace pilot
