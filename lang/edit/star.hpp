// When the rules into one action are written as a `*` line, with the exceptions above it.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

namespace pilot {

// Of `sources` rules, these conditions are those that the data shows; the rest would go under a
// catch-all. Gives the first of the commonest, if a `*` for it saves lines.
template <class Condition>
std::optional<size_t> starred(const std::vector<Condition>& conditions, size_t sources) {
  std::optional<size_t> best;
  size_t most = sources - conditions.size() + 1;
  for (size_t i = 0; i + most < conditions.size(); ++i) {
    const auto count = static_cast<size_t>(std::ranges::count(conditions, conditions[i]));
    if (count > most) std::tie(best, most) = std::pair(i, count);
  }
  return best;
}

}  // namespace pilot
