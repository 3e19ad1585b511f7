#include "cli/command.hpp"

namespace pilot::cli {

Command simulate_command() {
  return {.name = "simulate", .run = [] { throw UsageError("this command is not built yet"); }};
}

}  // namespace pilot::cli
