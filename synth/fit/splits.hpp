// Ways to part an action's frames in two, where its laws show that they cover two things.
#pragma once

#include "synth/fit/laws.hpp"

namespace pilot {

struct Halves {
  size_t action = 0;
  double misfit = 0;           // in standard errors
  std::vector<uint32_t> half;  // the frames that would leave
};

// One split by the scores that go together from frame to frame, as in Hamilton's test of a
// switching model, and one by the sign of each output's residual.
std::vector<Halves> splits_of(const Laws& laws, size_t action, std::span<const double> values,
                              const Series& weights);

}  // namespace pilot
