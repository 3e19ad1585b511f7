// Whether a column moves among a few levels, as an output does when the action changes.
#pragma once

#include <optional>
#include <vector>

#include "runtime/data/table.hpp"

namespace pilot::starter {

// The values that part the column into levels, rising. With no count given: from two to four
// levels, as the values suggest.
std::vector<double> level_bounds(const Series& values, std::optional<size_t> count);

// The mean of `values` at each level of `leader`.
std::vector<double> level_means(const Series& values, const Series& leader,
                                const std::vector<double>& bounds);

// Near 1 for a column that stays at a level and then jumps; near 0 for noise or a smooth curve.
double steppiness(const Series& values, std::span<const Episode> episodes);

}  // namespace pilot::starter
