// Finds all of a program's faults in one go. The parser and the checker stop at the first, so the
// statement at fault is set aside and the rest is tried again.
#pragma once

#include <optional>
#include <vector>

#include "lang/ir/model.hpp"

namespace pilot {

struct Diagnosis {
  // In the order of the text, without those that only follow from another.
  std::vector<Diagnostic> faults;
  // The whole program if it has no fault, or else what is sound in it, if that is a program.
  std::optional<Model> model;
};

Diagnosis diagnose(const Source& source);

}  // namespace pilot
