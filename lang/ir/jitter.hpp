// How a clock that a program takes to be even shows that it is not. All are in steps of `every`.
#pragma once

namespace pilot::jitter {

// A step within these is neither one step nor two, and an even clock makes none.
inline constexpr double least = 1.4;
inline constexpr double most = 1.7;
// After one, and for this many steps, only a longer step than `longest` is a gap.
inline constexpr int lasts = 100;
inline constexpr double longest = 12;

}  // namespace pilot::jitter
