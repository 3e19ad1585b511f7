// A candidate as a model, for the exact inference and fits that take one.
#pragma once

#include "lang/check/lowering.hpp"
#include "synth/fit/minimize.hpp"
#include "synth/search/spell.hpp"

namespace pilot {

// The sketch with the candidate's conditions in its rules.
Model realized(Lowering& sketch, const Outline& outline, const Candidate& candidate,
               const Style& style = {}, const Scope& scope = {});

// Fits the candidate's numbers and the sketch's own, `values`, by the exact likelihood, which
// becomes its `fit`. Rounds the first within half a standard error. Gives what the fit gained.
double fit_exactly(const Outline& outline, Style style, const Table& table, double label_noise,
                   const Effort& effort, Candidate& candidate, std::vector<double>& values);

}  // namespace pilot
