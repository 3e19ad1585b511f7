// Figures of actions against actions.
#pragma once

#include "api/report/drawing.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/analysis/explanation.hpp"

namespace pilot {

// The actions in a ring. A `* -> B` is one arrow from outside, and any other `*` has an arrow for
// each pair that fired. Too many actions for a ring make a matrix.
Figure state_diagram(const Model& policy, const Explanation& seen);
// With no data: an arrow for each rule but a catch-all, and no counts.
Figure state_diagram(const Model& policy);
inline bool fits_a_ring(const Model& policy) { return policy.actions.size() <= 10; }

Figure confusion_matrix(const Model& policy, const Confusion& confusion);

}  // namespace pilot
