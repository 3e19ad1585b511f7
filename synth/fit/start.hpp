// The first fit of a sketch's numbers, with each `??` standing for a constant chance.
#pragma once

#include <functional>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

// It takes no seed, so actions keep their meaning from run to run. With `thorough`, it searches for
// the best optimum of hidden actions. It never ends below its start.
std::vector<double> first_fit(const Model& model, const Table& table, bool thorough,
                              const std::function<bool()>& interrupted);

// About this many frames of the table: whole episodes where they are short, else their beginnings
// or, of a few with no labels, stretches from all over. None if the table is no larger.
std::optional<Table> working_part(const Table& table, size_t frames);

}  // namespace pilot
