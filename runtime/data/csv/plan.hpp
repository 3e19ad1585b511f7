// Finds the columns of a model in each file's header, and sums up what the files lack.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "runtime/data/csv/binding.hpp"
#include "runtime/data/csv/frames.hpp"
#include "runtime/data/load.hpp"

namespace pilot::csv {

// The files that one message is about.
struct SomeFiles {
  size_t files = 0;
  std::string first;

  void add(const std::string& file) {
    if (files++ == 0) first = file;
  }
  // Such as "a.csv and 2 more files have".
  std::string subject() const;
};

class Planner {
 public:
  // Both must outlive it.
  Planner(const Model& model, const LoadOptions& options);

  bool loads(const Column& column) const {
    return column.read && (options_.spare_columns || !column.spare);
  }
  // As find_layout takes them.
  std::vector<std::string> wanted() const;
  // Throws Fault. The plan points into the planner.
  Plan plan(const std::string& file, const Layout& layout);
  // Once all files are planned: refuses data with no labels where it needs them, and warns.
  void finish(bool sheets) const;

 private:
  bool needs_labels() const;
  void plan_label(const std::string& file, const Binding& binding, Plan& plan);

  const Model& model_;
  const LoadOptions& options_;
  std::string label_;               // its header; empty if none is read
  std::vector<std::string> names_;  // every header that the program knows
  std::map<size_t, Vocabulary> vocabularies_;

  size_t files_ = 0;
  SomeFiles unlabelled_;
  Fault no_label_;
  SomeFiles outputless_;
  std::set<std::string> absent_outputs_;
  std::string output_suggestion_;
  SomeFiles objectless_;
  std::set<std::string> absent_objects_;
  SomeFiles row_named_;
};

}  // namespace pilot::csv
