// A policy by itself, with no data.
#pragma once

#include "api/jobs/job.hpp"
#include "synth/analysis/explanation.hpp"

namespace pilot::jobs {

// `from`, `to`, `line`, `condition` and `sentence`.
Json rule_json(const Model& policy, const Line& line);
// That for each line, in the order of the text.
Json rules_json(const Model& policy);

// Its state diagram and its rules, as a piece of HTML that needs no style sheet.
std::string policy_card(const Model& policy);

}  // namespace pilot::jobs
