#include "api/report/heat_map.hpp"

#include <algorithm>
#include <cmath>

#include "api/report/canvas.hpp"
#include "runtime/simulate/heat.hpp"

namespace pilot {
namespace {

using namespace canvas;

constexpr double mark_size = 7;
constexpr const char* object_colour = "#00996b";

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

}  // namespace pilot
