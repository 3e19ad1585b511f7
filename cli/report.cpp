#include "cli/command.hpp"

namespace pilot::cli {

Command report_command() {
  return {.name = "report", .run = [] { throw UsageError("this command is not built yet"); }};
}

}  // namespace pilot::cli
