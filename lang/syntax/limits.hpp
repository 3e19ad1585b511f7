// The limits on a program that docs/language.md states.
#pragma once

#include <cstddef>

namespace pilot::limits {

inline constexpr size_t source_bytes = size_t{1} << 20U;
inline constexpr size_t nesting = 200;
inline constexpr size_t inlined_terms = 200'000;
inline constexpr size_t window = 100'000;
inline constexpr size_t dwell = 10'000;
inline constexpr size_t remembered_values = 4'000'000;
inline constexpr size_t actions = 64;
inline constexpr size_t used_files = 64;
inline constexpr int exponent = 64;

}  // namespace pilot::limits
