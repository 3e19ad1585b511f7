// What all jobs share. A job is one function: it takes a program, recordings and options, and
// returns data. It prints nothing and writes no file, and its warnings go to `warn` as they arise.
// The command line, the C++ header and Python are thin over the jobs. api/show has each result's
// JSON and text.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <stdexcept>

#include "api/jobs/program.hpp"
#include "runtime/data/load.hpp"
#include "runtime/data/sheet.hpp"

namespace pilot::jobs {

using Json = nlohmann::ordered_json;

// Options that make no sense, whatever the program and the data.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

Table table_for(const Model& model, const Recordings& data, LoadOptions options);

// A table, and the program with its lengths of time counted in that table's frames.
struct Loaded {
  Model model;
  Table table;
};

Loaded load_for(Model model, const Recordings& data, const LoadOptions& options);

}  // namespace pilot::jobs
