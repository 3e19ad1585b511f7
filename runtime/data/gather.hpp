// Joins blocks of frames, from files or sheets, into rows that stand in the order of the data.
#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/data/csv/plan.hpp"
#include "runtime/data/csv/scan.hpp"
#include "runtime/data/levels.hpp"

namespace pilot {

// A file or a sheet.
struct Origin {
  std::string name;
  std::string title;  // names its episodes
  csv::Plan plan;
  bool sheet = false;
  std::string_view clock_form;
  csv::Instant::Order order = csv::Instant::Order::Fixed;  // of day and month, once a date shows it

  std::string place(size_t line, size_t field) const;
};

// From this row on, the rows have this number in some list.
struct RowRun {
  size_t begin = 0;
  size_t id = 0;
};

struct Gathered {
  Table table;  // with no episodes yet
  std::vector<RowRun> keys;
  std::vector<RowRun> groups;
  std::vector<size_t> empty;  // rows with nothing in any cell, which may or may not be frames

  size_t rows() const { return table.lines.size(); }
};

class Gatherer {
 public:
  // What the `episode` columns of one file say.
  struct Key {
    const Origin* origin = nullptr;
    std::string name;
  };

  // All three must outlive it. `several` puts a file's title before the names of its episodes.
  Gatherer(const Model& model, const csv::Planner& planner, const Warn& warn, bool several);

  void open(Origin origin);
  // Gives the row that the block begins at.
  size_t add(const csv::Frames& frames, const csv::Position& position);
  // Refuses numbers, of the open file so far, that could be read in two ways.
  void check_marks(const csv::Layout& layout) const;
  void close();

  Series& column(size_t index) { return gathered_.table.columns[index]; }
  // The rows since the last call. Throws UserError at a date that could be read in two ways.
  Gathered take();
  // Refuses data with no rows, and gives the warnings that need all of it.
  void finish() const;

  std::vector<Key> keys;
  std::vector<std::string> groups;

 private:
  // Rows whose day and month could change places, or the end of such rows.
  struct Doubt {
    size_t begin = 0;
    double if_day_first = 0;
    const Origin* origin = nullptr;
  };

  void append(const csv::Frames& frames, const csv::Position& position);
  void add_names(const csv::Frames& frames, size_t begin);
  void add_clock_forms(const csv::Frames& frames, size_t begin);
  void settle_dates();

  const Model& model_;
  const csv::Planner& planner_;
  const Warn& warn_;
  bool several_;
  Gathered gathered_;
  std::deque<Origin> origins_;
  std::unordered_map<std::string, size_t> group_ids_;
  std::vector<Doubt> doubts_;
  LevelWatch levels_;
  csv::SomeFiles rowless_;

  // Of the open file.
  std::unordered_map<std::string, size_t> key_ids_;
  std::vector<csv::Marks> marks_;  // by slot
  std::optional<size_t> blank_line_;
};

}  // namespace pilot
