// Recombines comparisons that have already been fitted. With no numbers to fit a step costs one
// pass over the data, so it can afford to walk through worse drafts to reach a better one.
#pragma once

#include "synth/search/proposer.hpp"

namespace pilot {

// Comparisons that have served in some draft, the latest last.
class Vocabulary {
 public:
  void learn(std::span<const Clause> clauses);
  const std::vector<Token>& tests() const { return tests_; }

 private:
  std::vector<Token> tests_;
};

// The best draft on a walk of simulated annealing from `draft`, through the sites in `open`.
// `rate` is about how often a rule fires.
Draft anneal(const SearchContext& context, Draft draft, std::span<const size_t> open,
             const Vocabulary& vocabulary, double rate, size_t steps, Random& random);

}  // namespace pilot
