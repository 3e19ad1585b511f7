// What an expression stands for while a program is checked: a node of the graph, with its type.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lang/ir/model.hpp"

namespace pilot {

struct Value {
  enum class Kind {
    Number,
    Condition,
    Text,
    Object,
    Objects,
    Open,  // a `??`, which its use makes a number or a condition
  };
  using Fields = std::map<std::string, Value>;

  Kind kind = Kind::Number;
  Span span;

  NodeId node = 0;
  Unit unit;
  bool bare = false;                // made of numbers without units only
  bool wild = false;                // made from a `??`, so its unit is not known yet
  bool age = false;                 // a `dwell` itself: a count of frames, which converts to a time
  std::optional<size_t> parameter;  // if it is a `?` itself, perhaps converted to another unit
  std::optional<size_t> column;     // if it is a column, or its past, which may hold text

  Skeleton skeleton;  // a condition; `given` always holds its probability
  bool certain = true;
  std::vector<HoleKey> softened_by;  // holes that can be made certain, if need be
  std::vector<size_t> comparisons;   // in Lowering::comparisons
  size_t size = 0;                   // see Rule::size; a number has one too, for its factors

  std::string text;  // a text, or the name of a set of objects
  std::shared_ptr<const Fields> fields;

  Truth truth() const { return skeleton.given; }
  // Counts a part's comparisons and factors as this value's own.
  void include(const Value& part) {
    size += part.size;
    comparisons.insert(comparisons.end(), part.comparisons.begin(), part.comparisons.end());
  }
};

inline Value number_value(NodeId node, Unit unit = {}, bool bare = false) {
  return {.node = node, .unit = std::move(unit), .bare = bare};
}

inline Value condition_value(Truth truth, bool certain = true) {
  return {.kind = Value::Kind::Condition, .skeleton = {.given = truth}, .certain = certain};
}

}  // namespace pilot
