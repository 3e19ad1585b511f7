// A `??` that stands for a number, or for a condition inside `if` or `held`, can sit anywhere in a
// formula, so it does not split by rule. Each base sketch is tried in its place, with a quick fit.
#pragma once

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"
#include "synth/settings.hpp"

namespace pilot {

// The sketch with those holes filled, one after another, and all the others left open.
Program fill_inner_holes(Program sketch, const Table& table, const Settings& settings,
                         Tally& tally);

}  // namespace pilot
