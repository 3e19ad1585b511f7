// Synthetic problems with hidden actions: constant chances of switching, and one output.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "runtime/data/table.hpp"

namespace pilot::bench {

enum class HiddenKind { Levels, Spreads, Cycle, Regression, Autoregression };

inline constexpr std::array<std::string_view, 5> hidden_kinds{"levels", "spreads", "cycle",
                                                              "regression", "autoregression"};

struct Hidden {
  std::string truth;
  std::string bare;  // the true form, with a `?` for each number
  std::string open;  // with `~ ??`
  Table table;       // the columns are x and y
};

Hidden plant_hidden(uint64_t seed, HiddenKind kind, size_t actions, size_t frames);

// The table, with a header.
std::string csv_of(const Hidden& hidden);

}  // namespace pilot::bench
