// What a starter sketch will do with each column, before it is put into words.
#pragma once

#include <string>
#include <vector>

#include "synth/starter/episodes.hpp"
#include "synth/starter/starter.hpp"

namespace pilot::starter {

// It points into itself, so it is moved and never copied.
struct Plan {
  std::vector<Field> fields;
  Field* label = nullptr;
  Framing framing;
  double step = 0;  // the clock's usual one
  std::vector<std::pair<Field*, Field*>> lost_points;
  std::vector<std::string> actions;
  std::vector<std::string> codes;  // by action, as written; empty where the names will do
  std::string start;               // an action, `?` or nothing
  bool outputs_guessed = false;
  bool actions_counted = false;
};

// Reads the recordings more than once.
Plan plan(const Recordings& recordings, const StarterOptions& options);

// The `actions`, `label`, `episode`, `group` and `time` statements.
std::string frame_statements(const Plan& plan);
// The whole sketch, with its comments.
std::string sketch_of(const Plan& plan);

}  // namespace pilot::starter
