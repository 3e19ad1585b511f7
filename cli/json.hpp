// What `--json` prints.
#pragma once

#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "runtime/metrics/figures.hpp"

namespace pilot {

using Json = nlohmann::ordered_json;

// A number that is not finite becomes null.
Json to_json(const Figures& figures);

void deliver_json(const Json& object);

}  // namespace pilot
