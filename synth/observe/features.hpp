// The features that a `??` for a number, or for a certain condition, may become.
#pragma once

#include "lang/check/lowering.hpp"
#include "runtime/data/table.hpp"
#include "synth/observe/option.hpp"

namespace pilot {

// Up to `most` that keep the sketch well typed and within `max_size`, simplest first. Throws
// UserError if there is none.
std::vector<Option> feature_options(Lowering& lowering, const Site& site, const Table& table,
                                    size_t most, size_t max_size);

}  // namespace pilot
