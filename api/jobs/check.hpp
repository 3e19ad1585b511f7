// Whether a program is sound, and whether some data fits it.
#pragma once

#include <optional>

#include "api/jobs/job.hpp"
#include "runtime/data/inspect.hpp"

namespace pilot::jobs {

struct CheckOptions {
  std::string label;
  bool base_sketches = false;
};

struct Checked {
  Model model;
  std::optional<std::vector<std::string>> base_sketches;
  std::optional<Table> table;  // if data was given
  Inspection inspection;       // of that
};

// Throws a UserError with all the faults that it can find, in the program and in the data's
// headers.
Checked check(const Source& source, const std::optional<Recordings>& data,
              const CheckOptions& options, const Warn& warn);

Json to_json(const Checked& checked);
std::string to_text(const Checked& checked);

}  // namespace pilot::jobs
