// One pass over many files: blocks are read in order, parsed in parallel, and merged in order.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "runtime/data/csv/rows.hpp"

namespace pilot::csv {

// Where a block stands.
struct Position {
  size_t first_line = 0;  // from 1
  bool ends_file = false;
  double progress = 0;  // the part of all bytes read so far; 1 if their number is unknown
  bool starts_file = false;
};

// Adds a parsed block to the result. Called for one block at a time, in order.
using Merge = std::function<void(const Position&)>;
// Parses a block of one file. Called from several threads at once.
using Parse = std::function<Merge(Rows&)>;
// Prepares for a file, by its index. Called in order, while earlier files are still being merged.
using Open = std::function<Parse(size_t file, const Layout&)>;

// `wanted` is as for find_layout. Every file gives at least one block, and its layout lasts until
// that last one is merged. Of all that is thrown, the first in the order of the data comes out; a
// Fault, as a UserError.
void scan(std::span<const std::string> files, std::span<const std::string> wanted,
          const Open& open);

}  // namespace pilot::csv
