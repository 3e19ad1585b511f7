// How a file is laid out: its separator, its header, and how its rows line up with the header.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/data/csv/marks.hpp"

namespace pilot::csv {

struct Layout {
  char separator = ',';
  std::vector<std::string> headers;  // by field of a row; empty for a field with no name
  size_t least_fields = 0;           // up to the last one with a name
  bool trailing_separator = false;   // rows end with an empty field of no column
  bool doubtful_row_names = false;   // rows start with a bare whole number of no column
  bool hash_cells = false;           // rows of data start with `#`
  Marks marks;                       // in the first rows, of all columns
  size_t header_line = 0;            // from 0
  size_t body_line = 0;              // from 0
  size_t body_offset = 0;
};

// `head` is the start of a file, fit for a Splitter. Where several lines could be the header, it is
// the one with most of `wanted`, which are sorted header_key()s. Throws Fault.
Layout find_layout(std::string_view head, std::span<const std::string> wanted);

}  // namespace pilot::csv
