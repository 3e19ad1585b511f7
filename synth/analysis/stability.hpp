// Which parts of a policy's rules come back when it is learned again from other data.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lang/ir/model.hpp"
#include "synth/analysis/explanation.hpp"

namespace pilot {

// One comparison, flag or factor of a rate.
struct Recurrence {
  Line line;
  std::string text;
  // Counts of the other policies with a rule for one of the line's pairs that...
  size_t found = 0;    // has it, whatever its number
  size_t related = 0;  // or at least leans on the same quantity in the same direction
  Series numbers;      // where it was found: the threshold, step or exponent, in rising order
  std::string unit;

  bool is_doubtful(size_t folds) const { return 2 * related <= folds; }
};

// What a factor varies with, less the bounds and reference values, which follow the data at hand.
const Expr& core_of(const Expr& expr);

std::vector<Recurrence> recurrences(const Model& policy, std::span<const Model* const> others);

}  // namespace pilot
