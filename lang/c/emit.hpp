// A policy as C source. docs/export.md describes what the source offers.
#pragma once

#include <string>

#include "lang/ir/model.hpp"

namespace pilot {

struct COptions {
  std::string name;     // the prefix of every C name, as c_name gives it
  bool single = false;  // compute in float
};

// The prefix for an output file: its stem, made into an identifier.
std::string c_name(const std::string& path);

// One C99 header that needs only libm. The model must be a policy.
std::string emit_c(const Model& model, const COptions& options);

// The source of a shared library: the header's functions, exported, and some over whole columns.
std::string emit_c_library(const Model& model, const COptions& options);

}  // namespace pilot
