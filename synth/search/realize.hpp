// A candidate as a model, for the exact inference and fits that take one.
#pragma once

#include "lang/check/lowering.hpp"
#include "synth/search/spell.hpp"

namespace pilot {

// The sketch with the candidate's conditions in its rules.
Model realized(Lowering& sketch, const Outline& outline, const Candidate& candidate,
               const Style& style = {}, const Scope& scope = {});

// The same, with each of the candidate's numbers a hole that starts at it. They follow the sketch's
// own parameters.
class OpenPolicy {
 public:
  OpenPolicy(const Outline& outline, const Candidate& candidate);

  // Gives the candidate the numbers that the model's parameters have.
  void put(std::span<const double> parameters, Candidate& candidate) const;

  Model model;

 private:
  struct Number {
    Tie tie = 0;
    double Token::* which = nullptr;
    std::function<double(double)> from_shown;
  };
  std::map<size_t, Number> numbers_;  // by parameter
};

}  // namespace pilot
