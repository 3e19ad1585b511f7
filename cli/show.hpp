// Prints a job's result.
#pragma once

#include "api/show/json.hpp"
#include "cli/command.hpp"

namespace pilot::cli {

void show(const auto& result, bool json) {
  deliver("", json ? jobs::json_text(to_json(result)) : to_text(result));
}

}  // namespace pilot::cli
