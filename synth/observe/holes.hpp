// The search for each `??` that is not a rule's condition: a law, a number, or a condition inside
// `if` or `held`. Each option is written in its place and fitted, while all else stands still.
#pragma once

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"
#include "synth/settings.hpp"

namespace pilot {

// The sketch with those holes filled, and all the others left open.
Program fill_inner_holes(Program sketch, const Table& table, const Settings& settings,
                         Tally& tally);

}  // namespace pilot
