// What the heat map and the trace have in common.
#pragma once

#include <algorithm>

#include "api/report/heat_map.hpp"
#include "runtime/eval/parallel.hpp"

namespace pilot::canvas {

inline constexpr double plot_width = 800;
inline constexpr const char* recorded_colour = "#0a78e0";

// Gathers the rollouts in a fixed number of parts, so that the sums do not depend on the threads.
template <class Part, class Take>
Part gather(const Simulator& simulator, Stretch stretch, size_t rollouts, const Part& empty,
            Take take) {
  constexpr size_t most_parts = 8;
  const size_t each = std::max(simulator.batch_size(), (rollouts + most_parts - 1) / most_parts);
  std::vector<Part> parts((rollouts + each - 1) / each, empty);
  parallel_for(parts.size(), [&](size_t i) {
    simulator.run(stretch, i * each, std::min(each, rollouts - i * each),
                  [&](const Draws& draws) { take(parts[i], draws); });
  });
  for (size_t i = 1; i < parts.size(); ++i) parts[0].add(parts[i]);
  return parts[0];
}

// Of one of drawn_outputs(), with its unit.
std::string title_of(const Model& policy, size_t drawn);

// A long stretch shows only one recorded frame in this many.
size_t stride_of(Stretch stretch);
Key recorded_key(Stretch stretch);
std::vector<Point> recorded_path(const Plot& plot, const Scene& scene,
                                 const std::vector<Series>& recorded, Stretch stretch);

// A scene's canvas, with its axes and backdrop. On a screen, y runs downwards.
Plot draw_canvas(Drawing& drawing, const Model& policy, const Scene& scene,
                 const Backdrop* backdrop);

// Adds the heading and the legend.
Figure finished(Drawing& drawing, const std::string& name, const Table& table, Stretch stretch,
                size_t rollouts, std::vector<Key> keys);

}  // namespace pilot::canvas
