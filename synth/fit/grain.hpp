// How finely an output was recorded. A density can win any likelihood by shrinking onto a value
// that repeats, so a spread must stop where the recording stops telling values apart.
#pragma once

#include <span>
#include <vector>

namespace pilot {

struct Grain {
  explicit Grain(std::span<const double> values);

  double resolution = 0;  // the step between neighbouring values; 0 if they lie on no grid
  double floor = 0;       // for any spread
  // By frame: a value that is far commoner than its neighbours, as at a clamp, or a stuck repeat.
  // Empty if there is none.
  std::vector<bool> atoms;
  bool clamped_below = false;  // the least value is such a one
  double atom_floor = 0;       // for a spread that rests on those: the noise of the other frames
};

}  // namespace pilot
