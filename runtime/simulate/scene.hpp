// The plane in which a policy's outputs form a point, and the objects that stand in it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

struct Point {
  double x = 0;
  double y = 0;
};

struct Box {
  Point centre;
  double width = 0;
  double height = 0;

  Point low() const { return {centre.x - width / 2, centre.y - height / 2}; }
  Point high() const { return {centre.x + width / 2, centre.y + height / 2}; }
  // The point of the box that is nearest.
  Point clamp(Point point) const;
};

// Places among drawn_outputs().
struct PointOutputs {
  size_t x = 0;
  size_t y = 0;
};

// The first two drawn outputs that share a unit, and whose names differ only in a last x and y.
std::optional<PointOutputs> point_outputs(const Model& model);

// From 0 to the constants `screen_width` and `screen_height`, in this unit.
std::optional<Box> screen_of(const Model& model, const Unit& unit);

// Marks the columns that place the objects to be read, even if no rule needs them.
void read_object_columns(Model& model);

struct SceneObject {
  size_t number = 0;  // its place in Scene::names
  Box box;
};

// An object is a `member` with such a pair of fields in the point's dimension, and perhaps a
// `width` and a `height`. One whose columns the table lacks is left out.
class Scene {
 public:
  // The model must have a point, and `recorded` is its recorded_outputs().
  Scene(const Model& model, const Table& table, std::span<const Series> recorded);

  // Those that have a place on this frame.
  std::vector<SceneObject> objects(size_t frame) const;

  PointOutputs point;
  std::optional<Box> screen;
  Box canvas;  // the screen, else all round the recorded points
  std::vector<std::string> names;

 private:
  std::vector<Series> fields_;  // x, y, width and height of each object; one value if constant
};

// The place in `objects`, which is not empty, of the one whose box is nearest.
size_t nearest_object(std::span<const SceneObject> objects, Point point);

}  // namespace pilot
