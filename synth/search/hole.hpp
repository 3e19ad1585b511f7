// What one step of the search changes: the condition of some sites, or one comparison wherever it
// stands.
#pragma once

#include "synth/search/problem.hpp"

namespace pilot {

struct Hole {
  std::vector<size_t> sites;
  std::optional<Token> comparison;

  // The sites that have the same condition as this one.
  static Hole copies(const Candidate& candidate, size_t site);

  bool holds(const Token& token) const {
    return comparison && token.tie == comparison->tie && token.feature == comparison->feature;
  }
  // What is there now: each of the different conditions, or the comparison if it is still there.
  std::vector<Clause> contents(const Candidate& candidate) const;
  // Writes the hole's sites into `filled`, with the condition in it.
  void fill(const Candidate& candidate, const Clause& condition, std::vector<Clause>& filled) const;
  // The comparisons and other numbers that stand outside it, one for each tie and feature.
  Clause outside(const Candidate& candidate) const;

  // On the panel's frames. See Scorer::weights for `doubt`.
  Weights weights(Scorer& scorer, Panel& panel, const Candidate& candidate, double doubt,
                  Random& random) const;
};

}  // namespace pilot
