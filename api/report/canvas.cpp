#include "api/report/canvas.hpp"

namespace pilot::canvas {

std::string title_of(const Model& policy, size_t drawn) {
  const Output& output = policy.outputs[drawn_outputs(policy)[drawn]];
  return titled(output.name, output.unit.text());
}

size_t stride_of(Stretch stretch) {
  constexpr size_t most_points = 20'000;
  return (stretch.frames() - 1) / most_points + 1;
}

Key recorded_key(Stretch stretch) {
  const size_t stride = stride_of(stretch);
  return {Key::Mark::Dot,
          {recorded_colour, 6},
          stride == 1 ? "recorded" : fmt::format("recorded, one frame in {}", stride)};
}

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

std::vector<Point> recorded_path(const Plot& plot, const Scene& scene,
                                 const std::vector<Series>& recorded, Stretch stretch) {
  std::vector<Point> points;
  for (size_t t = stretch.begin; t < stretch.end; t += stride_of(stretch))
    points.push_back(plot.at(recorded[scene.point.x][t], recorded[scene.point.y][t]));
  return points;
}

}  // namespace pilot::canvas
