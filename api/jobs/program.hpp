// From a program's text to the model that the jobs take. A UserError holds all of its faults.
#pragma once

#include "lang/ir/model.hpp"

namespace pilot::jobs {

Source read_source(const std::string& path);

Model sketch_from(const Source& source);
// A hole is a fault too.
Model policy_from(const Source& source);

// The program's text, with what it uses from other files written out.
std::string standalone_text(const Model& model);

inline Model read_policy(const std::string& path) { return policy_from(read_source(path)); }

}  // namespace pilot::jobs
