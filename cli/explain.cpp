#include "cli/command.hpp"

namespace pilot::cli {

Command explain_command() {
  return {.name = "explain", .run = [] { throw UsageError("this command is not built yet"); }};
}

}  // namespace pilot::cli
