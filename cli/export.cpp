#include "cli/command.hpp"

namespace pilot::cli {

Command export_command() {
  return {.name = "export", .run = [] { throw UsageError("this command is not built yet"); }};
}

}  // namespace pilot::cli
