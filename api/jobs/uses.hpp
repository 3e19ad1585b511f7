// Which of some columns in memory a program may read, so that a caller prepares only those.
#pragma once

#include <map>
#include <optional>

#include "api/jobs/job.hpp"

namespace pilot::jobs {

struct Use {
  bool names = false;  // it names episodes or groups
  // A second in its unit, or 1 if that is no time. None for the clock, which converts by itself.
  std::optional<double> second;
};

// By their places among the headers. `label` is a label column besides the program's own.
// A policy that only runs reads neither labels, groups nor inputs that no rule needs.
std::map<size_t, Use> uses(const Model& model, const std::vector<std::string>& headers,
                           const std::string& label, bool only_runs = false);

// Stands for a column that is not among those, and takes no memory.
SheetColumn unread_column(std::string header, size_t rows);

}  // namespace pilot::jobs
