#include "cli/command.hpp"

namespace pilot::cli {

Command synth_command() {
  return {.name = "synth", .run = [] { throw UsageError("this command is not built yet"); }};
}

}  // namespace pilot::cli
