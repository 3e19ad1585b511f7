// Whether the categories in the data are those that a program knows.
#pragma once

#include <string>
#include <vector>

#include "runtime/data/csv/frames.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

class LevelWatch {
 public:
  // The model must outlive it.
  explicit LevelWatch(const Model& model);

  void add(const csv::Frames::Stranger& stranger, const std::string& place);
  // Takes rows, after their strangers. Warns, once for a column, of what the program does not know.
  void see(const Table& rows, const Warn& warn);
  // Warns of the compared texts that never came.
  void finish(const Warn& warn) const;

 private:
  struct Category {
    std::vector<bool> awaited;  // by code: it is compared, and has not been seen
    std::vector<std::string> strangers;
    std::string place;     // of the first of those
    std::string misspelt;  // the warning for one that differs only in letter case
    bool warned = false;
  };

  const Model& model_;
  std::vector<Category> categories_;  // by column
};

}  // namespace pilot
