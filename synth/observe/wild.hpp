// A wild cell, such as a sensor's 65535, would take an action for itself or stretch one. So its
// value becomes a `missing` code of its column, and the policy then ignores it wherever it runs.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

// The range of the values, but for a very few that lie far beyond all others.
std::pair<double, double> tame_range(std::span<const double> values);

struct Cell {
  size_t column = 0;
  size_t frame = 0;
};

// Those outside the tame range of a column that the laws read, unless the sketch or the labels
// provide for them.
std::vector<Cell> wild_cells(const Model& sketch, const Table& table);

// Those that are wild only beside what every action of a policy expects.
std::vector<Cell> stray_cells(const Model& policy, const Table& table);

// The program with those codes. Adds a note for each.
Program without_cells(const Model& sketch, const Table& table, std::span<const Cell> cells,
                      std::vector<std::string>& notes);

}  // namespace pilot
