// The stages of learning, in order: a first fit, a climb, the reading of the labels, exploring, and
// the last fit.
#pragma once

#include "synth/synthesize.hpp"

namespace pilot {

// The sketch's only holes are numbers and the conditions of rules.
Synthesis learn_rules(const Program& sketch, const Table& table, const Settings& settings,
                      Tally& tally);

}  // namespace pilot
