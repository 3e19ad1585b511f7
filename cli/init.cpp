#include "cli/command.hpp"

namespace pilot::cli {

Command init_command() {
  return {.name = "init", .run = [] { throw UsageError("this command is not built yet"); }};
}

}  // namespace pilot::cli
