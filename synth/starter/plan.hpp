// What a starter sketch will do with each column, before it is put into words.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/data/survey.hpp"
#include "synth/starter/headers.hpp"
#include "synth/starter/starter.hpp"

namespace pilot::starter {

struct Field : ColumnSurvey {
  enum class Use { Input, Output, Label, Episode, Clock, LeftOut, Ignored };
  Header says;  // its name is unique
  Use use = Use::Input;
  std::string reason;        // why it is left out
  std::string missing_code;  // such as -999
};

struct Plan {
  std::vector<Field> fields;
  std::vector<std::string> actions;
  std::vector<std::string> codes;  // by action, as written; empty where the names will do
  std::string start;               // an action, `?` or nothing
  bool outputs_guessed = false;
  bool actions_counted = false;

  const Field* find(Field::Use use) const;
};

// Reads the files more than once.
Plan plan(std::span<const std::string> files, const StarterOptions& options);

// The `actions`, `label`, `episode` and `time` statements.
std::string frame_statements(const Plan& plan);
// The whole sketch, with its comments.
std::string sketch_of(const Plan& plan);
// The field's `input` or `output` statement.
std::string declaration(const Field& field);

}  // namespace pilot::starter
