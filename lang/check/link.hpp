// Resolves `use`: a file's declarations take the place of the line, and a module's stand beside it.
#pragma once

#include <string>
#include <vector>

#include "lang/syntax/syntax.hpp"

namespace pilot {

struct Linked {
  struct Entry {
    Statement statement;
    std::optional<size_t> own;  // its place in `program`; none for a library's
  };
  Program program;             // needs nothing but the standard library
  std::vector<Entry> entries;  // all that is to be checked, in order
  std::vector<std::shared_ptr<const Source>> sources;
};

Linked link(const Program& program);

}  // namespace pilot
