// Writes a candidate's conditions in the language, with short numbers and short names.
#pragma once

#include "lang/edit/fill.hpp"
#include "synth/objective/candidate.hpp"

namespace pilot {

// A predicate's number as it is written, and the way back.
struct Shown {
  double value = 0;
  std::string unit;
  std::function<double(double)> to_location;
};

struct Style {
  // The seconds from frame to frame, if they are even enough for rates by time.
  std::optional<double> step;
  double unseen = 0;  // the chance of a switch that the data does not show
  // If given, what stands in place of each of a predicate's numbers.
  std::function<Expr(const Token&, double Token::*, const Shown&)> number;
};

// Gives each number its shortest spelling for which `acceptable` holds. With none, numbers move by
// no more than a few per cent.
void round_numbers(Candidate& candidate, const Style& style,
                   const std::function<bool(Candidate&)>& acceptable = {});

Expr spelt(const Clause& condition, const Style& style);

// `open` wraps each condition in `??( )`, so that a later search starts from it.
void answer_sites(const Outline& outline, const Candidate& candidate, const Style& style, bool open,
                  Answers& answers);

}  // namespace pilot
