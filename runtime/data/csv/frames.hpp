// Turns a block of rows into frames, by what a program says its columns mean.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/csv/rows.hpp"

namespace pilot::csv {

// Where one file keeps what a model reads.
struct Plan {
  struct Slot {
    size_t column = 0;  // in Model::columns
    size_t field = 0;
  };
  std::vector<Slot> slots;
  std::optional<size_t> label;
  std::optional<size_t> episode;
  std::optional<size_t> group;
};

struct Frames {
  // From this frame on, a cell holds this.
  template <class Value>
  struct Change {
    size_t frame = 0;
    Value value{};
  };

  std::vector<uint32_t> lines;
  std::vector<double> values;  // frame by frame, slot by slot
  std::vector<Marks> marks;    // by slot
  std::vector<int8_t> labels;
  std::vector<Change<std::string>> episodes;
  std::vector<Change<std::string>> groups;
  std::vector<Change<std::string_view>> clock_forms;  // such as "a number"
  std::vector<std::pair<size_t, Fault>> remarks;      // at most one for each column
  std::optional<size_t> first_gap;
};

// Throws Fault.
Frames read_frames(const Model& model, const Plan& plan, Rows& rows);

}  // namespace pilot::csv
