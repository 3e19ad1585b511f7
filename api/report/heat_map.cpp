#include "api/report/heat_map.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "api/report/picture.hpp"
#include "runtime/eval/parallel.hpp"
#include "runtime/simulate/heat.hpp"

namespace pilot {
namespace {

constexpr int plot_width = 1600;
constexpr int left_margin = 110;
constexpr int right_margin = 40;
constexpr int top_margin = 90;
constexpr int bottom_margin = 60;
constexpr int picture_width = left_margin + plot_width + right_margin;
constexpr double mark_size = 12;
constexpr Colour recorded_colour{0, 105, 210};
constexpr Colour object_colour{0, 110, 70};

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

std::string titled(const Output& output) {
  const std::string unit = output.unit.text();
  return unit.empty() ? output.name : fmt::format("{} [{}]", output.name, unit);
}

struct Key {
  Colour colour;
  std::string words;
};

void draw_heading(Picture& picture, const Table& table, Stretch stretch, size_t rollouts,
                  const std::vector<Key>& keys) {
  constexpr size_t longest_name = 90;
  const Episode& episode = table.episode_of(stretch.begin);
  const size_t first = stretch.begin - episode.begin;
  const std::string& name = episode.name;
  picture.text(
      {left_margin, 20},
      fmt::format(
          "{}, {}",
          name.size() > longest_name ? "..." + name.substr(name.size() - longest_name) : name,
          stretch.frames() == 1
              ? fmt::format("frame {}", first)
              : fmt::format("frames {} to {}", first, first + stretch.frames() - 1)));
  double x = left_margin;
  for (int i = 0; i < 80; ++i, ++x) picture.line({x, 42}, {x, 54}, heat_colour((i + 1) / 80.0));
  const std::string predicted = fmt::format("predicted: density of {} rollouts", rollouts);
  picture.text({x + 10, 48}, predicted);
  x += Picture::text_width(predicted) + 50;
  for (const Key& key : keys) {
    picture.dot({x, 47}, key.colour, 11);
    picture.text({x + 14, 48}, key.words);
    x += Picture::text_width(key.words) + 54;
  }
}

// Writes each name in the first free place above or below what it names.
class Labels {
 public:
  Labels(Picture& picture, const Box& plot) : picture_(picture), plot_(plot) {}

  void add(const Box& object, const std::string& name) {
    Box label{{}, Picture::text_width(name) + 8, Picture::text_height + 4};
    const Box room{plot_.centre, plot_.width - label.width, plot_.height - label.height};
    const double gap = object.height > 0 ? object.height / 2 + 12 : 60;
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
      picture_.line(object.centre, label.clamp(object.centre), object_colour, 1, 0.6);
    picture_.text(label.centre, name, 0.5, object_colour);
    taken_.push_back(label);
  }

 private:
  static bool overlap(const Box& a, const Box& b) {
    return 2 * std::fabs(a.centre.x - b.centre.x) < a.width + b.width &&
           2 * std::fabs(a.centre.y - b.centre.y) < a.height + b.height - 1;
  }

  Picture& picture_;
  Box plot_;
  std::vector<Box> taken_;
};

// A scene's canvas in the picture. On a screen, y runs downwards.
struct Plot {
  explicit Plot(const Scene& scene) {
    const Box& canvas = scene.canvas;
    constexpr double tallest = 800;
    scale = std::min(plot_width / canvas.width, tallest / canvas.height);
    x = {canvas.low().x, canvas.high().x, left_margin,
         left_margin + std::ceil(canvas.width * scale)};
    y = {canvas.low().y, canvas.high().y, top_margin,
         top_margin + std::ceil(canvas.height * scale)};
    area = {{(x.from + x.to) / 2, (y.from + y.to) / 2}, x.to - x.from, y.to - y.from};
    if (!scene.screen) std::swap(y.from, y.to);
  }

  Point pixel(Point point) const { return area.clamp({x.pixel(point.x), y.pixel(point.y)}); }

  double scale = 1;
  Axis x;
  Axis y;
  Box area;
};

// Each object's path, and its name where it was last seen.
void draw_objects(Picture& picture, const Plot& plot, const Scene& scene, Stretch stretch) {
  std::vector<std::optional<Box>> last(scene.names.size());
  for (size_t frame = stretch.begin; frame < stretch.end; ++frame) {
    for (const auto& [number, box] : scene.objects(frame)) {
      last[number] = {plot.pixel(box.centre), box.width * plot.scale, box.height * plot.scale};
      if (box.height == 0) picture.dot(last[number]->centre, object_colour, 2.5, 0.5);
    }
  }
  Labels labels(picture, plot.area);
  for (size_t number = 0; number < last.size(); ++number) {
    if (!last[number]) continue;
    const Box& box = *last[number];
    const Box mark{box.centre, std::max(box.width, mark_size), std::max(box.height, mark_size)};
    picture.outline(plot.area.clamp(mark.low()), plot.area.clamp(mark.high()), object_colour, 2);
    labels.add(box, scene.names[number]);
  }
}

// How often each output took each value, in columns of one or more frames.
struct Densities {
  static constexpr size_t rows = 75;

  Densities(size_t outputs, size_t width)
      : columns(width), counts(outputs * width * rows), sums(outputs * width) {}

  void add(const Densities& other) {
    std::ranges::transform(counts, other.counts, counts.begin(), std::plus());
    std::ranges::transform(sums, other.sums, sums.begin(), std::plus());
  }

  size_t columns;
  std::vector<double> counts;  // by output, then column, then row from the lowest value
  std::vector<double> sums;    // by output, then column
};

// All that is recorded, and all but the wildest draws of a few rollouts.
std::vector<Axis> value_axes(const Simulator& simulator, const std::vector<Series>& recorded,
                             Stretch stretch) {
  std::vector<Series> drawn(recorded.size());
  simulator.run(stretch, 0, 8, [&](const Draws& draws) {
    for (size_t i = 0; i < drawn.size(); ++i)
      drawn[i].insert(drawn[i].end(), draws.outputs[i], draws.outputs[i] + draws.actions.size());
  });
  std::vector<Axis> axes;
  for (size_t i = 0; i < drawn.size(); ++i) {
    const auto unfit = [](double value) { return !(std::fabs(value) < 1e150); };
    std::erase_if(drawn[i], unfit);
    std::ranges::sort(drawn[i]);
    const auto wild = static_cast<ptrdiff_t>(drawn[i].size() / 200);
    Series shown(drawn[i].begin() + wild, drawn[i].end() - wild);
    std::remove_copy_if(recorded[i].data() + stretch.begin, recorded[i].data() + stretch.end,
                        std::back_inserter(shown), unfit);
    const auto [low, high] = std::ranges::minmax(shown.empty() ? Series{0} : shown);
    const double margin = high > low ? (high - low) / 12 : std::max(1.0, std::fabs(low) / 12);
    axes.push_back({low - margin, high + margin});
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

void draw_density(Picture& picture, const Densities& densities, size_t output, const Axis& y,
                  std::span<const double> edges) {
  Point before{missing_value, 0};
  std::vector<std::pair<Point, Point>> means;
  for (size_t column = 0; column < densities.columns; ++column) {
    const size_t place = output * densities.columns + column;
    const std::span counts(&densities.counts[place * Densities::rows], Densities::rows);
    double total = 0;
    for (const double count : counts) total += count;
    const int top = static_cast<int>(std::min(y.from, y.to));
    for (int py = top; py < std::max(y.from, y.to) && total > 0; ++py) {
      const auto row = static_cast<size_t>((py + 0.5 - y.from) / (y.to - y.from) * Densities::rows);
      const Colour colour = heat_colour(std::sqrt(counts[row] / total) * 1.5);
      for (int px = static_cast<int>(edges[column]); px < edges[column + 1]; ++px)
        picture.blend(px, py, colour);
    }
    const Point mean{(edges[column] + edges[column + 1]) / 2,
                     y.pixel(densities.sums[place] / total)};
    means.emplace_back(before, mean);
    before = mean;
  }
  for (const auto& [from, to] : means) picture.line(from, to, Picture::ink, 1.5);
}

}  // namespace

bool has_point(const Model& policy) { return point_outputs(policy).has_value(); }

std::string heat_map_png(const Model& policy, const Table& table, Stretch stretch,
                         const PictureOptions& options) {
  const std::vector<Series> recorded = recorded_outputs(policy, table);
  const Scene scene(policy, table, recorded);
  const size_t x = scene.point.x;
  const size_t y = scene.point.y;
  const auto take = [&](Heat& part, const Draws& draws) {
    for (size_t lane = 0; lane < draws.actions.size(); ++lane)
      part.add({draws.outputs[x][lane], draws.outputs[y][lane]});
  };
  const Heat heat = gather(Simulator(policy, table, options.seed), stretch, options.rollouts,
                           Heat(scene.canvas), take)
                        .blurred();

  const Plot plot(scene);
  const Point corner = plot.area.high();
  Picture picture(picture_width, static_cast<int>(corner.y) + bottom_margin);
  const double hottest = std::ranges::max(heat.cells());
  for (int py = top_margin; py < corner.y && hottest > 0; ++py) {
    for (int px = left_margin; px < corner.x; ++px) {
      const double level = heat.at({plot.x.value(px), plot.y.value(py)}) / hottest;
      picture.blend(px, py, heat_colour(std::sqrt(level)));
    }
  }
  // The more recorded points there are, the less each may hide of the map.
  const double weight = std::pow(static_cast<double>(stretch.frames()), -0.2);
  for (size_t frame = stretch.begin; frame < stretch.end; ++frame) {
    picture.dot(plot.pixel({recorded[x][frame], recorded[y][frame]}), recorded_colour, 10 * weight,
                std::min(1.0, 2.5 * weight));
  }
  draw_objects(picture, plot, scene, stretch);
  draw_axes(picture, plot.x, plot.y);
  const std::vector<size_t> drawn = drawn_outputs(policy);
  picture.text({left_margin, top_margin - 14}, titled(policy.outputs[drawn[y]]));
  picture.text({plot.area.centre.x, corner.y + 44}, titled(policy.outputs[drawn[x]]), 0.5);
  std::vector<Key> keys{{recorded_colour, "recorded"}};
  if (!scene.names.empty()) keys.push_back({object_colour, "objects, named where last seen"});
  draw_heading(picture, table, stretch, options.rollouts, keys);
  return picture.png();
}

std::string trace_png(const Model& policy, const Table& table, Stretch stretch,
                      const PictureOptions& options) {
  constexpr int panel_height = 300;
  constexpr int panel_step = panel_height + 70;
  const Simulator simulator(policy, table, options.seed);
  const std::vector<Series> recorded = recorded_outputs(policy, table);
  std::vector<Axis> axes = value_axes(simulator, recorded, stretch);
  const size_t columns = std::min<size_t>(stretch.frames(), plot_width / 2);
  const auto take = [&](Densities& part, const Draws& draws) {
    const size_t column = (draws.frame - stretch.begin) * columns / stretch.frames();
    for (size_t i = 0; i < axes.size(); ++i) {
      for (const double value : std::span(draws.outputs[i], draws.actions.size())) {
        if (std::isnan(value)) continue;
        const double shown = std::clamp(value, axes[i].low, axes[i].high);
        const auto row = static_cast<size_t>(axes[i].pixel(shown) * (Densities::rows - 1e-9));
        ++part.counts[(i * columns + column) * Densities::rows + row];
        part.sums[i * columns + column] += shown;
      }
    }
  };
  const Densities densities =
      gather(simulator, stretch, options.rollouts, Densities(axes.size(), columns), take);

  const Series times = times_of(policy, table, stretch);
  const double length = times.back() - times.front();
  const double step = length > 0 ? length / static_cast<double>(times.size() - 1) : 1;
  const Axis x{times.front(), times.back() + step, left_margin, left_margin + plot_width};
  std::vector<double> edges(columns + 1, x.to);
  for (size_t column = 0; column < columns; ++column)
    edges[column] = x.pixel(times[(column * times.size() + columns - 1) / columns]);

  const int height = top_margin + static_cast<int>(axes.size()) * panel_step;
  Picture picture(picture_width, height);
  const std::vector<size_t> drawn = drawn_outputs(policy);
  for (size_t i = 0; i < axes.size(); ++i) {
    Axis& y = axes[i];
    y.to = static_cast<double>(top_margin + i * panel_step);
    y.from = y.to + panel_height;
    draw_density(picture, densities, i, y, edges);
    for (size_t t = 0; t < times.size(); ++t) {
      picture.dot({x.pixel(times[t] + step / 2), y.pixel(recorded[i][stretch.begin + t])},
                  recorded_colour, times.size() > plot_width ? 2 : 4);
    }
    draw_axes(picture, x, y);
    picture.text({left_margin, y.to - 14}, titled(policy.outputs[drawn[i]]));
  }
  picture.text({(x.from + x.to) / 2, height - 24.0},
               policy.clock ? "time [" + policy.columns[*policy.clock].unit.text() + "]" : "frame",
               0.5);
  draw_heading(picture, table, stretch, options.rollouts,
               {{Picture::ink, "their mean"}, {recorded_colour, "recorded"}});
  return picture.png();
}

}  // namespace pilot
