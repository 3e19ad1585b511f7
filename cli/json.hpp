// What `--json` prints.
#pragma once

#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "synth/analysis/assessment.hpp"

namespace pilot {

using Json = nlohmann::ordered_json;

// A number that is not finite becomes null.
Json to_json(const Fit& fit);
Json to_json(const Model& model, const Breakdown& result);

void deliver_json(const Json& object);

}  // namespace pilot
