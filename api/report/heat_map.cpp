#include "api/report/heat_map.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/eval/parallel.hpp"
#include "runtime/simulate/heat.hpp"

namespace pilot {
namespace {

constexpr double plot_width = 800;
constexpr double mark_size = 7;
constexpr size_t most_points = 20'000;  // of one kind in a figure
constexpr const char* recorded_colour = "#0a78e0";
constexpr const char* object_colour = "#00996b";
constexpr const char* drawn_colour = "#d73232";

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

std::string title_of(const Model& policy, size_t drawn) {
  const Output& output = policy.outputs[drawn_outputs(policy)[drawn]];
  return titled(output.name, output.unit.text());
}

size_t stride_of(Stretch stretch) { return (stretch.frames() - 1) / most_points + 1; }

Key recorded_key(Stretch stretch) {
  const size_t stride = stride_of(stretch);
  return {Key::Mark::Dot,
          {recorded_colour, 6},
          stride == 1 ? "recorded" : fmt::format("recorded, one frame in {}", stride)};
}

// Adds the heading and the legend.
Figure finished(Drawing& drawing, const std::string& name, const Table& table, Stretch stretch,
                size_t rollouts, std::vector<Key> keys) {
  const Episode& episode = table.episode_of(stretch.begin);
  const size_t first = stretch.begin - episode.begin;
  const std::string heading =
      stretch.frames() == 1
          ? fmt::format("{}, frame {}", episode.name, first)
          : fmt::format("{}, frames {} to {}", episode.name, first, first + stretch.frames() - 1);
  const double width = std::max(400.0, drawing.high().x);
  const Font font{.size = 13, .bold = true, .room = width};
  drawing.text({0, drawing.low().y - font.height_of(heading)}, heading, font);
  keys.insert(keys.begin(), {Key::Mark::Patch,
                             {.colour = heat_colour(0.55), .opacity = heat_opacity(0.55)},
                             fmt::format("predicted: density of {} rollouts", rollouts)});
  drawing.legend(0, width, keys);
  return drawing.figure(name, (name == "trace" ? "Outputs of " : "Heat map of ") + heading);
}

// A scene's canvas, with its axes and backdrop. On a screen, y runs downwards.
Plot draw_canvas(Drawing& drawing, const Model& policy, const Scene& scene,
                 const Backdrop* backdrop) {
  const Box& canvas = scene.canvas;
  const double scale = std::min(plot_width / canvas.width, 450 / canvas.height);
  Plot plot{{canvas.low().x, canvas.high().x, 0, canvas.width * scale},
            {canvas.low().y, canvas.high().y, 0, canvas.height * scale}};
  if (!scene.screen) std::swap(plot.y.from, plot.y.to);
  plot.x.title = title_of(policy, scene.point.x);
  plot.y.title = title_of(policy, scene.point.y);
  if (backdrop != nullptr) drawing.image(plot.area(), backdrop->image, "backdrop");
  drawing.outline(plot.area(), {.opacity = 0.45});
  plot.draw(drawing, false);
  return plot;
}

// Writes each name in the first free place above or below what it names.
class Labels {
 public:
  Labels(Drawing& drawing, const Box& plot) : drawing_(drawing), plot_(plot) {}

  void add(const Box& object, const std::string& name) {
    const Font font{.size = 10.5, .anchor = 0.5, .on_paper = true};
    Box label{{}, font.width_of(name) + 4, 14};
    const Box room{plot_.centre, plot_.width - label.width, plot_.height - label.height};
    const double gap = object.height > 0 ? object.height / 2 + 9 : 32;
    for (int attempt = 0; attempt < 12; ++attempt) {
      const int row = attempt / 2;
      const double side = (attempt % 2 == 0) == (object.height > 0) ? -1 : 1;
      label.centre =
          room.clamp({object.centre.x, object.centre.y + side * (gap + row * label.height)});
      const auto hides = [&](const Box& other) { return overlap(label, other); };
      if (!hides({object.centre, mark_size, mark_size}) && std::ranges::none_of(taken_, hides))
        break;
    }
    if (object.height == 0)
      drawing_.line(object.centre, label.clamp(object.centre), {object_colour, 0.8, 0.7});
    drawing_.text(label.centre, name, font);
    taken_.push_back(label);
  }

 private:
  static bool overlap(const Box& a, const Box& b) {
    return 2 * std::fabs(a.centre.x - b.centre.x) < a.width + b.width &&
           2 * std::fabs(a.centre.y - b.centre.y) < a.height + b.height - 1;
  }

  Drawing& drawing_;
  Box plot_;
  std::vector<Box> taken_;
};

// Each object's path, and its name where it was last seen.
void draw_objects(Drawing& drawing, const Plot& plot, const Scene& scene, Stretch stretch) {
  const Box area = plot.area();
  const double scale = area.width / scene.canvas.width;
  std::vector<std::optional<Box>> last(scene.names.size());
  std::vector<Point> paths;
  for (size_t frame = stretch.begin; frame < stretch.end; ++frame) {
    for (const auto& [number, box] : scene.objects(frame)) {
      last[number] = {plot.at(box.centre.x, box.centre.y), box.width * scale, box.height * scale};
      if (box.height == 0 && (frame - stretch.begin) % (stretch.frames() / 400 + 1) == 0)
        paths.push_back(last[number]->centre);
    }
  }
  drawing.dots(paths, {object_colour, 1.4, 0.6});
  Labels labels(drawing, area);
  for (size_t number = 0; number < last.size(); ++number) {
    if (!last[number]) continue;
    const Box& box = *last[number];
    const Box mark{box.centre, std::max(box.width, mark_size), std::max(box.height, mark_size)};
    drawing.outline(box_between(area.clamp(mark.low()), area.clamp(mark.high())),
                    {object_colour, 1.3});
    labels.add(box, scene.names[number]);
  }
}

std::vector<Point> recorded_path(const Plot& plot, const Scene& scene,
                                 const std::vector<Series>& recorded, Stretch stretch) {
  std::vector<Point> points;
  for (size_t t = stretch.begin; t < stretch.end; t += stride_of(stretch))
    points.push_back(plot.at(recorded[scene.point.x][t], recorded[scene.point.y][t]));
  return points;
}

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

bool has_point(const Model& policy) { return point_outputs(policy).has_value(); }

std::optional<Backdrop> backdrop_for(const Model& policy, const std::string& path) {
  if (path.empty()) return std::nullopt;
  const auto point = point_outputs(policy);
  if (!point) {
    throw UserError(policy.program.source->path,
                    "a scene needs two observed outputs that form a point: the same unit, and "
                    "names such as `gaze_x` and `gaze_y`");
  }
  const Unit& unit = policy.outputs[drawn_outputs(policy)[point->x]].unit;
  if (unit.text() != "px" && !screen_of(policy, unit)) {
    throw UserError(path,
                    "what this picture covers is not known: give the point the unit [px], or "
                    "declare `let screen_width` and `let screen_height`");
  }
  return read_backdrop(path);
}

Scene scene_of(const Model& policy, const Table& table, std::span<const Series> recorded,
               const Backdrop* backdrop) {
  Scene scene(policy, table, recorded);
  if (backdrop != nullptr && !scene.screen)
    scene.screen = scene.canvas = box_between({}, {backdrop->width, backdrop->height});
  return scene;
}

Figure heat_map(const Model& policy, const Table& table, Stretch stretch,
                const PictureOptions& options) {
  const std::vector<Series> recorded = recorded_outputs(policy, table);
  const Scene scene = scene_of(policy, table, recorded, options.backdrop);
  const auto take = [&](Heat& part, const Draws& draws) {
    for (size_t lane = 0; lane < draws.actions.size(); ++lane)
      part.add({draws.outputs[scene.point.x][lane], draws.outputs[scene.point.y][lane]});
  };
  const Heat heat = gather(Simulator(policy, table, options.seed), stretch, options.rollouts,
                           Heat(scene.canvas), take)
                        .blurred();

  Drawing drawing;
  const Plot plot = draw_canvas(drawing, policy, scene, options.backdrop);
  const Box area = plot.area();
  const double hottest = std::ranges::max(heat.cells());
  const auto columns = static_cast<size_t>(area.width / 2) + 1;
  const auto rows = static_cast<size_t>(area.height / 2) + 1;
  Series levels;
  for (size_t row = 0; row < rows; ++row) {
    const double down = (double(row) + 0.5) / double(rows);
    const double y = std::lerp(plot.y.low, plot.y.high, scene.screen ? down : 1 - down);
    for (size_t column = 0; column < columns; ++column) {
      const double x = std::lerp(plot.x.low, plot.x.high, (double(column) + 0.5) / double(columns));
      levels.push_back(std::sqrt(heat.at({x, y}) / hottest));
    }
  }
  drawing.image(area, heat_image(levels, columns));
  // The more recorded points there are, the less each may hide of the map.
  const std::vector<Point> seen = recorded_path(plot, scene, recorded, stretch);
  const double weight = std::pow(static_cast<double>(seen.size()), -0.2);
  drawing.dots(seen, {recorded_colour, 8 * weight, std::min(1.0, 3 * weight)});
  draw_objects(drawing, plot, scene, stretch);
  std::vector<Key> keys{recorded_key(stretch)};
  if (!scene.names.empty())
    keys.push_back({Key::Mark::Ring, {object_colour, 1.3}, "objects, named where last seen"});
  return finished(drawing, "heat-map", table, stretch, options.rollouts, keys);
}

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
