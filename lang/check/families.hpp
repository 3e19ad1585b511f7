// The observation families. Each composes its density and its sampler from the primitives.
#pragma once

#include "lang/check/lowering.hpp"

namespace pilot {

// The Noise nodes that one output's sampler may use.
inline constexpr size_t noise_per_output = 40;

Observation lower_distribution(Lowering& lowering, const Expr& distribution, const Scope& scope,
                               size_t action, size_t output);

}  // namespace pilot
