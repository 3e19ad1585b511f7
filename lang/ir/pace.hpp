// What a policy expects of its clock. The loader and the exported C both tell gaps by it.
#pragma once

#include <algorithm>
#include <optional>

namespace pilot {

// Times are in the clock's unit.
struct Pace {
  double every = 0;
  std::optional<double> gap;  // of `gaps over`; with none, the clock is even

  // A longer step is a gap. On an even clock it is nearer to two steps than to one.
  double longest_step() const { return gap.value_or(1.5001 * every); }
  // A longer gap ends the episode, and a shorter one is filled with missing frames.
  double longest_gap() const { return std::max(30.5 * every, longest_step()); }
};

}  // namespace pilot
