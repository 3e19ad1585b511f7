// Cuts a source into statements and sets their comments aside, so that the grammar sees neither
// comments nor line breaks.
#pragma once

#include <string>
#include <vector>

#include "lang/syntax/syntax.hpp"

namespace pilot {

struct Lines {
  std::string code;                   // the source, with comments and line breaks blanked in place
  std::vector<Statement> statements;  // with only their spans and comments
};

// Without a byte order mark, and with every line ending as "\n".
std::string with_plain_newlines(std::string_view text);

Lines split_lines(const Source& source);

}  // namespace pilot
