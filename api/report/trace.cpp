// Each observed output over time: the rollouts' density against the recording.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "api/report/canvas.hpp"

namespace pilot {
namespace {

using namespace canvas;

constexpr const char* drawn_colour = "#d73232";

// The recorded path and one rollout's, over the backdrop.
void draw_paths(Drawing& drawing, const Model& policy, const Scene& scene, const Backdrop& backdrop,
                const Simulator& simulator, const std::vector<Series>& recorded, Stretch stretch) {
  const Plot plot = draw_canvas(drawing, policy, scene, &backdrop);
  std::vector<Point> drawn;
  simulator.run(stretch, 0, 1, [&](const Draws& draws) {
    if ((draws.frame - stretch.begin) % stride_of(stretch) == 0)
      drawn.push_back(plot.at(*draws.outputs[scene.point.x], *draws.outputs[scene.point.y]));
  });
  const std::vector<Point> seen = recorded_path(plot, scene, recorded, stretch);
  drawing.line(drawn, {drawn_colour, 1, 0.7});
  drawing.line(seen, {recorded_colour, 1.2});
  drawing.dots(seen, {recorded_colour, 2.5});
}

// How often each output took each value, in columns of equal time.
struct Densities {
  static constexpr size_t rows = 75;

  Densities(size_t outputs, size_t width)
      : columns(width), counts(outputs * width * rows), sums(outputs * width) {}

  void add(const Densities& other) {
    std::ranges::transform(counts, other.counts, counts.begin(), std::plus());
    std::ranges::transform(sums, other.sums, sums.begin(), std::plus());
  }

  size_t columns;
  std::vector<double> counts;  // by output, then column, then row from the top
  std::vector<double> sums;    // by output, then column
};

// All but the wildest of the recorded values, and of the draws of a few rollouts.
std::vector<Axis> value_axes(const Simulator& simulator, const std::vector<Series>& recorded,
                             Stretch stretch) {
  std::vector<Series> drawn(recorded.size());
  simulator.run(stretch, 0, 8, [&](const Draws& draws) {
    for (size_t i = 0; i < drawn.size(); ++i)
      drawn[i].insert(drawn[i].end(), draws.outputs[i], draws.outputs[i] + draws.actions.size());
  });
  std::vector<Axis> axes;
  for (size_t i = 0; i < drawn.size(); ++i) {
    const auto [low, high] = bulk_of(std::move(drawn[i]));
    const auto [least, most] =
        bulk_of({recorded[i].data() + stretch.begin, recorded[i].data() + stretch.end});
    axes.push_back(axis_over(std::array{low, high, least, most}, Densities::rows - 1e-9, 0));
  }
  return axes;
}

// The time of each frame of the stretch since its episode began, or with no clock its number.
Series times_of(const Model& policy, const Table& table, Stretch stretch) {
  const size_t origin = table.episode_of(stretch.begin).begin;
  Series times;
  for (size_t frame = stretch.begin; frame < stretch.end; ++frame) {
    times.push_back(policy.clock
                        ? table.columns[*policy.clock][frame] - table.columns[*policy.clock][origin]
                        : static_cast<double>(frame - origin));
  }
  return times;
}

// A column in which no frame begins shows the one before.
void draw_density(Drawing& drawing, const Densities& densities, size_t output, const Plot& plot) {
  const size_t columns = densities.columns;
  Series levels(columns * Densities::rows);
  std::vector<Point> means;
  for (size_t column = 0, place = output * columns; column < columns; ++column) {
    const auto counts = [&](size_t at) {
      return std::span(&densities.counts[at * Densities::rows], Densities::rows);
    };
    if (std::ranges::max(counts(output * columns + column)) > 0) place = output * columns + column;
    const double total = std::reduce(counts(place).begin(), counts(place).end());
    for (size_t row = 0; row < Densities::rows; ++row)
      levels[row * columns + column] = 1.5 * std::sqrt(counts(place)[row] / total);
    means.push_back(
        {plot_width * (static_cast<double>(column) + 0.5) / static_cast<double>(columns),
         plot.y.pixel(densities.sums[place] / total)});
  }
  drawing.image(plot.area(), heat_image(levels, columns));
  drawing.line(means, {.width = 1.1});
}

}  // namespace

Figure trace_figure(const Model& policy, const Table& table, Stretch stretch,
                    const PictureOptions& options) {
  const Simulator simulator(policy, table, options.seed);
  const std::vector<Series> recorded = recorded_outputs(policy, table);
  const std::vector<Axis> axes = value_axes(simulator, recorded, stretch);
  const Series times = times_of(policy, table, stretch);
  const double length = times.back() - times.front();
  const double step = length > 0 ? length / static_cast<double>(times.size() - 1) : 1;
  constexpr size_t columns = 400;
  const Axis slots{times.front(), times.back() + step, 1e-6, columns - 1e-6};
  const auto take = [&](Densities& part, const Draws& draws) {
    const auto column = static_cast<size_t>(slots.pixel(times[draws.frame - stretch.begin]));
    for (size_t i = 0; i < axes.size(); ++i) {
      for (const double value : std::span(draws.outputs[i], draws.actions.size())) {
        if (std::isnan(value)) continue;
        const auto row = static_cast<size_t>(axes[i].pixel(value));
        ++part.counts[(i * columns + column) * Densities::rows + row];
        part.sums[i * columns + column] += std::clamp(value, axes[i].low, axes[i].high);
      }
    }
  };
  const Densities densities =
      gather(simulator, stretch, options.rollouts, Densities(axes.size(), columns), take);

  Drawing drawing;
  std::vector<Key> keys{{Key::Mark::Line, {.width = 1.1}, "their mean"}, recorded_key(stretch)};
  double top = 0;
  if (options.backdrop != nullptr) {
    draw_paths(drawing, policy, scene_of(policy, table, recorded, options.backdrop),
               *options.backdrop, simulator, recorded, stretch);
    keys.push_back({Key::Mark::Line, {drawn_colour}, "one rollout's path"});
    top = drawing.high().y + 14;
  }
  for (size_t i = 0; i < axes.size(); ++i, top += 180) {
    Plot plot{{slots.low, slots.high, 0, plot_width}, {axes[i].low, axes[i].high, top + 145, top}};
    plot.y.title = title_of(policy, i);
    if (i + 1 == axes.size())
      plot.x.title =
          policy.clock ? titled("time", policy.columns[*policy.clock].unit.text()) : "frame";
    plot.draw(drawing);
    draw_density(drawing, densities, i, plot);
    std::vector<Point> seen;
    for (size_t t = 0; t < times.size(); t += stride_of(stretch))
      seen.push_back(plot.at(times[t] + step / 2, recorded[i][stretch.begin + t]));
    drawing.dots(seen, {recorded_colour, seen.size() > 800 ? 1.5 : 2.5});
  }
  return finished(drawing, "trace", table, stretch, options.rollouts, keys);
}

}  // namespace pilot
