// Figures of a policy's rollouts against the recording.
#pragma once

#include "api/report/image.hpp"
#include "api/report/plot.hpp"
#include "runtime/simulate/simulate.hpp"

namespace pilot {

struct PictureOptions {
  size_t rollouts = 256;
  uint64_t seed = 0;
  const Backdrop* backdrop = nullptr;
};

// Whether two of the observed outputs form a point, such as gaze_x and gaze_y.
bool has_point(const Model& policy);

// None for an empty path. Throws UserError if the policy has no point, or if it declares no screen
// and its point is not in pixels.
std::optional<Backdrop> backdrop_for(const Model& policy, const std::string& path);

// The scene, with a backdrop's pixels as its screen if the policy declares none.
Scene scene_of(const Model& policy, const Table& table, std::span<const Series> recorded,
               const Backdrop* backdrop);

// Where the rollouts put that point during the stretch, with the objects and the recorded points.
// A whole episode is {episode.begin, episode.end}. Call read_object_columns
// (runtime/simulate/scene.hpp) before loading the table to see the objects that no rule needs, too.
Figure heat_map(const Model& policy, const Table& table, Stretch stretch,
                const PictureOptions& options = {});

// Each observed output over time, predicted and recorded. It needs no point, but with a backdrop it
// shows the point's path over that too.
Figure trace_figure(const Model& policy, const Table& table, Stretch stretch,
                    const PictureOptions& options = {});

}  // namespace pilot
