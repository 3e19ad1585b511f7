// What a run that was cut short gives, if it had not yet passed constant rates.
#pragma once

#include "synth/synthesize.hpp"

namespace pilot {

// Puts constant rates in place of the rules if they fit better. A switch that the rules forbid
// stays forbidden.
void keep_up_with_constant_rates(const Table& table, Synthesis& result);

}  // namespace pilot
