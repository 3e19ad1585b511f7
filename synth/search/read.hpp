// Reads what a `??(cond)` starts from, as the search's own kind of condition.
#pragma once

#include "synth/features/pool.hpp"
#include "synth/objective/condition.hpp"

namespace pilot {

// `step` is the seconds from frame to frame, if there is a clock. Comparisons that are written
// alike are tied, as are the copies that a `*` makes for one `target`.
Clause read_condition(Lowering& lowering, FeaturePool& pool, const Expr& expr,
                      std::optional<double> step, size_t target);

}  // namespace pilot
