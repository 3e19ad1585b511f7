// Something wrong in a data file, found before it is known on which line its block starts.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "lang/syntax/diagnostic.hpp"

namespace pilot::csv {

struct Fault {
  size_t line = 0;   // from 0, within the text that was being read
  size_t field = 0;  // from 0
  std::string cause;
  std::vector<std::string> more;  // further causes in that place

  // "file:line:column", where the text starts on `first_line`.
  std::string place(const std::string& file, size_t first_line) const {
    return file + ':' + std::to_string(first_line + line) + ':' + std::to_string(field + 1);
  }

  UserError at(const std::string& where) const {
    std::vector all{UserError(where, cause)};
    for (const std::string& other : more) all.emplace_back(where, other);
    return UserError(all);
  }
};

}  // namespace pilot::csv
