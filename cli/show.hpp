// Prints a job's result.
#pragma once

#include "api/show/json.hpp"
#include "cli/command.hpp"

namespace pilot::cli {

// It goes `aside`, to standard error, if a file goes to standard output.
void show(const auto& result, bool json, bool aside = false) {
  if (aside) return remark(to_text(result));
  deliver("", json ? jobs::json_text(to_json(result)) : to_text(result));
}

}  // namespace pilot::cli
