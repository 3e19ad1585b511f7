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

struct Forecast {
  Series log_likelihood;    // of each frame's outputs, given those before
  std::vector<bool> atoms;  // by frame: whether an output lies on one; see Grain
  bool misfits = true;      // on the training frames; see misfits()
};

// How well the laws that are found on `training` predict `held_out`, with constant chances for
// rules. Both are parts of `whole`.
Forecast held_out_fit(const Program& sketch, const Table& whole, const Table& training,
                      const Table& held_out);

}  // namespace pilot
