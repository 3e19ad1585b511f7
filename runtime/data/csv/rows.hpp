// The rows of data in one block of a file, each checked against the header.
#pragma once

#include <optional>
#include <string_view>

#include "runtime/data/csv/layout.hpp"
#include "runtime/data/csv/split.hpp"

namespace pilot::csv {

class Rows {
 public:
  Rows(std::string_view text, const Layout& layout)
      : splitter_(text, layout.separator), layout_(layout) {}

  // Moves to the next row that is not blank or a remark. Throws Fault.
  bool next();
  // Makes next() stop at rows of bare separators too, which then are is_empty().
  void keep_empty() { keeps_empty_ = true; }
  bool is_empty() const { return empty_; }

  std::string_view cell(size_t field) { return splitter_.cell(field); }
  bool has_number();
  // A guess at the number of rows from this one on; at least 1.
  size_t expected() const { return 16 + splitter_.rest().size() / (splitter_.row().size() + 1); }
  size_t line() const { return splitter_.line(); }
  size_t lines_passed() const { return splitter_.lines_passed(); }
  // In a file of one column: the first line that was skipped as blank.
  std::optional<size_t> first_blank() const { return first_blank_; }

  // "`cell` in column `header` remark", at the cell.
  Fault fault(size_t field, std::string_view remark);

 private:
  bool skips();
  bool is_remark(std::string_view first);
  void check_width();

  Splitter splitter_;
  const Layout& layout_;
  bool keeps_empty_ = false;
  bool empty_ = false;
  std::optional<size_t> first_blank_;
};

// "`cell` in column `header` remark".
std::string about_cell(std::string_view cell, std::string_view header, std::string_view remark);

// For a row, starting on this line, that is longer than longest_row.
Fault too_long(size_t line);

}  // namespace pilot::csv
