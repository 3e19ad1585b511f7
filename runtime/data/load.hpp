// From the files and folders that a user names to the table that a model needs.
#pragma once

#include <concepts>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lang/ir/model.hpp"
#include "runtime/data/sheet.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

struct LoadOptions {
  std::string label;              // the label column, in place of the program's
  bool labels = true;             // false: no label is read
  bool outputs_optional = false;  // an absent output column is all missing, with a warning
  bool groups = true;             // false: the `group` column is not read
  Warn warn = [](const std::string&) {};
  bool spare_columns = true;  // false: an input that nothing needs is not loaded
  // Each sheet is one episode, and has no episode, group or label column. Its labels, if any, are
  // the column of numbers with this header, as positions in `actions`, or -1.
  std::optional<std::string> bare_labels;
};

// Each folder replaced by the data files below it, in natural order. "-" is standard input.
std::vector<std::string> data_files(std::span<const std::string> paths);

// Throws UserError, naming file, line, column and cause. Checks the clock against `every`.
Table load(const Model& model, const Recordings& recordings, const LoadOptions& options = {});

Table load_paths(const Model& model, std::span<const std::string> paths,
                 const LoadOptions& options);
template <std::convertible_to<std::span<const std::string>> Paths>
Table load(const Model& model, const Paths& paths, const LoadOptions& options = {}) {
  return load_paths(model, paths, options);
}

// The median time from frame to frame, in the clock's unit; none without a clock or two frames.
std::optional<double> median_step(const Model& model, const Table& table);

// The model with its lengths of time counted in the table's frames. That changes it only if it has
// such a length and no `every`.
Model with_step(Model model, const Table& table);

}  // namespace pilot
