// Turns a block of rows into frames, by what a program says its columns mean.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/csv/rows.hpp"
#include "runtime/data/csv/sheet_rows.hpp"
#include "runtime/data/csv/values.hpp"

namespace pilot::csv {

// A text column's codes, by composed() and by caseless() text.
struct Vocabulary {
  explicit Vocabulary(const Column& column);

  std::unordered_map<std::string, size_t> exact;
  std::unordered_map<std::string, size_t> alike;
};

// Whether each of the column's cells that reads as a number is that number.
bool takes_numbers(const Column& column);

// Where one file keeps what a model reads.
struct Plan {
  struct Slot {
    size_t column = 0;  // in Model::columns
    size_t field = 0;
    const Vocabulary* vocabulary = nullptr;
  };
  std::vector<Slot> slots;
  std::optional<size_t> clock;
  std::optional<size_t> label;
  bool label_positions = false;  // a label is a position in `actions`, whatever their codes
  std::vector<size_t> episode;
  std::optional<size_t> group;
  // Nothing but inputs and outputs, so that a row of empty cells is a frame like any other.
  bool only_measurements = false;
};

// Stands between the cells that name an episode.
inline constexpr char key_separator = '\x1F';

struct Frames {
  // From this frame on, a cell holds this.
  template <class Value>
  struct Change {
    size_t frame = 0;
    Value value{};
  };
  struct ClockForm {
    std::string_view name;  // such as "a number"
    Instant::Order order = Instant::Order::Fixed;
    double if_day_first = 0;  // what to add then, in the clock's unit

    bool operator==(const ClockForm&) const = default;
  };
  // A text that the program does not know.
  struct Stranger {
    size_t column = 0;
    size_t line = 0;
    size_t field = 0;
    std::string text;
    std::optional<size_t> alike;  // the code of a text that differs only in letter case
  };

  std::vector<uint32_t> lines;
  std::vector<double> values;  // frame by frame, slot by slot
  std::vector<Marks> marks;    // by slot
  std::vector<int8_t> labels;
  std::vector<Change<std::string>> episodes;
  std::vector<Change<std::string>> groups;
  std::vector<Change<ClockForm>> clock_forms;
  std::vector<Stranger> strangers;  // the first few of each column
  std::vector<size_t> empty;        // the frames whose rows have nothing in any cell
  std::optional<size_t> first_blank;
};

inline constexpr std::string_view time_of_day = "a time of day";
inline constexpr size_t strangers_kept = 4;

// Throws Fault.
Frames read_frames(const Model& model, const Plan& plan, Rows& rows);
Frames read_frames(const Model& model, const Plan& plan, SheetRows& rows);

}  // namespace pilot::csv
