// The residuals of the outputs, as JSON and as text.
#pragma once

#include <span>

#include "api/show/json.hpp"
#include "runtime/metrics/residuals.hpp"

namespace pilot::jobs {

Json residuals_json(const Model& policy, std::span<const Residuals> all);
std::string residuals_text(const Model& policy, std::span<const Residuals> all);

}  // namespace pilot::jobs
