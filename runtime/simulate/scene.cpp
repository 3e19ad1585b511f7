#include "runtime/simulate/scene.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/eval/evaluate.hpp"
#include "runtime/simulate/simulate.hpp"

namespace pilot {
namespace {

constexpr size_t fields_per_object = 4;

// "gaze_y" for "gaze_x"; nothing for "max", whose x is part of a word.
std::optional<std::string> partner(std::string name) {
  const char last = name.back();
  const bool apart = name.size() == 1 || name.ends_with("_x") || name.ends_with(".x");
  if (last != 'X' && !(last == 'x' && apart)) return std::nullopt;
  ++name.back();
  return name;
}

const Unit& unit_of(const Model& model, PointOutputs point) {
  return model.outputs[drawn_outputs(model)[point.x]].unit;
}

const NamedValue* length(const Model& model, const std::string& name, const Unit& unit) {
  const NamedValue* value = model.find(name);
  return value != nullptr && value->unit.same_dimension(unit) ? value : nullptr;
}

struct Member {
  std::string name;
  std::array<const NamedValue*, fields_per_object> fields{};  // a size may be null

  std::vector<size_t> columns(const Graph& graph) const {
    std::vector<NodeId> roots;
    for (const NamedValue* field : fields) {
      if (field != nullptr) roots.push_back(field->node);
    }
    std::vector<size_t> all;
    for (const NodeId id : graph.needed(roots)) {
      if (graph[id].op == Op::Column) all.push_back(graph[id].index());
    }
    return all;
  }
};

// A member's `index` is a constant, unlike that of an object that is chosen on each frame.
std::vector<Member> members(const Model& model, const Unit& unit) {
  std::vector<Member> all;
  for (const NamedValue& x : model.values) {
    const size_t dot = x.name.find('.');
    const auto y_name = partner(x.name);
    if (dot == std::string::npos || !y_name || !x.unit.same_dimension(unit)) continue;
    const std::string name = x.name.substr(0, dot);
    const NamedValue* index = model.find(name + ".index");
    const NamedValue* y = length(model, *y_name, unit);
    if (y == nullptr || index == nullptr || !model.graph.constant_value(index->node)) continue;
    const auto known = [&](const Member& other) {
      return other.name == name ||
             (other.fields[0]->node == x.node && other.fields[1]->node == y->node);
    };
    if (std::ranges::any_of(all, known)) continue;
    all.push_back(
        {name,
         {&x, y, length(model, name + ".width", unit), length(model, name + ".height", unit)}});
  }
  return all;
}

// The middle and the length of the range of the finite values.
std::pair<double, double> extent(const Series& values) {
  double low = infinity;
  double high = -infinity;
  for (const double value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  return low <= high && std::isfinite(high - low) ? std::pair(low / 2 + high / 2, high - low)
                                                  : std::pair(0.0, 0.0);
}

Box surroundings(const Series& xs, const Series& ys) {
  const auto [x, width] = extent(xs);
  const auto [y, height] = extent(ys);
  // Far from 0, a small margin would be lost in rounding.
  const double margin = std::max(std::max(width, height) > 0 ? std::max(width, height) / 5 : 1,
                                 1e-9 * std::max(std::fabs(x), std::fabs(y)));
  return {{x, y}, width + margin, height + margin};
}

}  // namespace

Point Box::clamp(Point point) const {
  return {std::min(std::max(point.x, low().x), high().x),
          std::min(std::max(point.y, low().y), high().y)};
}

std::optional<PointOutputs> point_outputs(const Model& model) {
  const std::vector<size_t> drawn = drawn_outputs(model);
  for (size_t x = 0; x < drawn.size(); ++x) {
    for (size_t y = 0; y < drawn.size(); ++y) {
      const Output& first = model.outputs[drawn[x]];
      const Output& second = model.outputs[drawn[y]];
      if (partner(first.name) == second.name && first.unit == second.unit) return {{x, y}};
    }
  }
  return std::nullopt;
}

std::optional<Box> screen_of(const Model& model, const Unit& unit) {
  const auto side = [&](const std::string& name) {
    const NamedValue* value = length(model, name, unit);
    if (value == nullptr) return 0.0;
    return model.graph.constant_value(value->node).value_or(0) * value->unit.in(unit);
  };
  const double width = side("screen_width");
  const double height = side("screen_height");
  if (!(width > 0 && height > 0) || std::isinf(width * height)) return std::nullopt;
  return Box{{width / 2, height / 2}, width, height};
}

void read_object_columns(Model& model) {
  const auto point = point_outputs(model);
  if (!point) return;
  for (const Member& member : members(model, unit_of(model, *point))) {
    for (const size_t column : member.columns(model.graph)) model.columns[column].read = true;
  }
}

Scene::Scene(const Model& model, const Table& table, std::span<const Series> recorded)
    : point(point_outputs(model).value()) {
  const Unit& unit = unit_of(model, point);
  screen = screen_of(model, unit);
  canvas = screen.value_or(surroundings(recorded[point.x], recorded[point.y]));
  for (const Member& member : members(model, unit)) {
    const auto absent = [&](size_t column) { return table.columns[column].empty(); };
    if (std::ranges::any_of(member.columns(model.graph), absent)) continue;
    names.push_back(member.name);
    for (const NamedValue* field : member.fields) {
      const auto constant = field == nullptr ? 0.0 : model.graph.constant_value(field->node);
      Series& values = fields_.emplace_back(
          constant ? Series{*constant}
                   : std::move(evaluate(model.graph, std::array{field->node}, table)[0]));
      const double scale = field == nullptr ? 1 : field->unit.in(unit);
      for (double& value : values) value *= scale;
    }
  }
}

std::vector<SceneObject> Scene::objects(size_t frame) const {
  std::vector<SceneObject> present;
  for (size_t number = 0; number < names.size(); ++number) {
    const auto field = [&](size_t i) {
      const Series& values = fields_[number * fields_per_object + i];
      return values[values.size() == 1 ? 0 : frame];
    };
    const auto size = [&](size_t i) { return std::isfinite(field(i)) ? std::fabs(field(i)) : 0; };
    if (std::isfinite(field(0) + field(1)))
      present.push_back({number, {{field(0), field(1)}, size(2), size(3)}});
  }
  return present;
}

size_t nearest_object(std::span<const SceneObject> objects, Point point) {
  size_t nearest = 0;
  double least = infinity;
  for (size_t i = 0; i < objects.size(); ++i) {
    const Point edge = objects[i].box.clamp(point);
    const double dx = edge.x - point.x;
    const double dy = edge.y - point.y;
    const double distance = dx * dx + dy * dy;
    nearest = distance < least ? i : nearest;
    least = std::min(least, distance);
  }
  return nearest;
}

}  // namespace pilot
