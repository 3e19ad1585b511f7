// What `pilot run` writes: a policy's belief on every frame, as CSV.
#pragma once

#include <string>
#include <string_view>

#include "runtime/infer/replay.hpp"

namespace pilot {

// A CSV cell that reads back as this text, and that a spreadsheet does not take for a formula.
std::string csv_cell(std::string_view text);

struct Decided {
  static constexpr int32_t no_rule = -1;

  Beliefs beliefs;
  std::vector<int8_t> actions;  // the likeliest on each frame
  // The rule that led to the frame's action from the action of the frame before, if one fired.
  std::vector<int32_t> rules;
};

Decided decide(const Model& model, const Table& table, Mode mode);
// From beliefs that are known. `earlier` is, by episode, the action before its first frame.
Decided decided_by(const Model& model, const Table& table, const Replay& replayed, Beliefs believed,
                   std::span<const std::optional<size_t>> earlier);

// By rule, such as "A -> B (line 7)".
std::vector<std::string> rule_names(const Model& model);

// episode,frame,action,p_<ACTION>…,rule
std::string decisions_header(const Model& model);
// Adds a line for each row of the data, in its order. By episode, `first_frames` numbers the first
// frame; if it is empty they are 0.
std::string decision_rows(std::string csv, const Model& model, const Table& table,
                          const Decided& decided, std::span<const size_t> first_frames);
// The header and the rows.
std::string decisions_csv(const Model& model, const Table& table, const Decided& decided);

}  // namespace pilot
