// The man page and the shells' completions, made from the same table as the parser.
#pragma once

#include "cli/command.hpp"

namespace pilot::cli {

inline const std::vector<std::string> manual_kinds{"man", "bash", "zsh", "fish"};

std::string manual(const std::string& kind, const std::vector<Command>& commands);

}  // namespace pilot::cli
