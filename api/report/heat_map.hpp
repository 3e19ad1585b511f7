// Pictures of a policy's rollouts against the recording, as the bytes of a PNG file.
#pragma once

#include <string>

#include "runtime/simulate/simulate.hpp"

namespace pilot {

struct PictureOptions {
  size_t rollouts = 256;
  uint64_t seed = 0;
};

// Whether two of the observed outputs form a point, such as gaze_x and gaze_y.
bool has_point(const Model& policy);

// Where the rollouts put that point during the stretch, with the objects and the recorded points.
// A whole episode is {episode.begin, episode.end}. Call read_object_columns
// (runtime/simulate/scene.hpp) before loading the table to see the objects that no rule needs, too.
std::string heat_map_png(const Model& policy, const Table& table, Stretch stretch,
                         const PictureOptions& options = {});

// Each observed output over time, predicted and recorded. It needs no point.
std::string trace_png(const Model& policy, const Table& table, Stretch stretch,
                      const PictureOptions& options = {});

}  // namespace pilot
