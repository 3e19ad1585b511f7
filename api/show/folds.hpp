// How `pilot synth --folds` prints what held across groups.
#pragma once

#include "api/show/json.hpp"
#include "synth/analysis/folds.hpp"

namespace pilot::jobs {

// The keys `folds`, `cross_validation` and `stability`.
Json folds_json(const Model& policy, const CrossValidation& result);
std::string folds_text(const Model& policy, const CrossValidation& result);

}  // namespace pilot::jobs
