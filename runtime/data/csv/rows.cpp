// The rows of data in one block of a file, each checked against the header.
#include "runtime/data/csv/rows.hpp"

#include <fmt/core.h>

#include "runtime/data/csv/text.hpp"
#include "runtime/data/csv/values.hpp"

namespace pilot::csv {

bool Rows::next() {
  while (splitter_.next()) {
    if (splitter_.unclosed() < splitter_.size()) {
      throw Fault{line(), splitter_.unclosed(), "the quote that opens this cell is not closed"};
    }
    if (splitter_.row().size() > longest_row) throw too_long(line());
    empty_ = false;
    if (skips()) continue;
    if (empty_) return true;
    if (splitter_.size() != layout_.least_fields || layout_.trailing_separator) check_width();
    return true;
  }
  return false;
}

bool Rows::skips() {
  const size_t fields = splitter_.size();
  const std::string_view first = cell(0);
  if (!first.empty()) return first[0] == '#' && is_remark(first);
  for (size_t i = 1; i < fields; ++i) {
    if (!cell(i).empty()) return false;
  }
  // pandas and Python write a lone missing value as "", to tell it from an empty line.
  if (layout_.least_fields == 1 && splitter_.quoted(0)) return false;
  if (layout_.least_fields == 1 && !first_blank_) first_blank_ = line();
  empty_ = keeps_empty_ && layout_.least_fields > 1 && fields >= layout_.least_fields;
  return !empty_;
}

bool Rows::is_remark(std::string_view first) {
  // Such as #N/A, #DIV/0! and #NAME?.
  const bool spreadsheet_error =
      first.find(' ') == std::string_view::npos &&
      (is_missing(first) || first.ends_with('!') || first.ends_with('?'));
  if (layout_.hash_cells || spreadsheet_error || splitter_.quoted(0)) return false;
  if (layout_.least_fields == 1) return first.starts_with("# ");
  if (splitter_.size() < layout_.least_fields || !has_number()) return true;
  throw Fault{line(), 0,
              "this line could be a remark or a row; delete it, or put its first cell in quotes"};
}

void Rows::check_width() {
  size_t fields = splitter_.size();
  const size_t wanted = layout_.least_fields;
  if (layout_.trailing_separator && fields == wanted && cell(fields - 1).empty()) --fields;
  if (fields < wanted) {
    throw Fault{
        line(), fields,
        fmt::format("too few fields: the row {} has {} of {}, and ends before column {}",
                    shown(splitter_.row()), fields, wanted, shown(layout_.headers[fields]))};
  }
  for (size_t i = layout_.headers.size(); i < fields; ++i) {
    if (cell(i).empty()) continue;
    throw Fault{line(), i,
                fmt::format("too many fields: the row has {} and the header on line {} has {}; a "
                            "cell that holds the separator needs quotes",
                            fields, layout_.header_line + 1, layout_.headers.size())};
  }
}

bool Rows::has_number() {
  for (size_t i = 0; i < splitter_.size(); ++i) {
    if (double number = 0; !is_missing(cell(i)) && read_number(cell(i), number)) return true;
  }
  return false;
}

Fault Rows::fault(size_t field, std::string_view remark) {
  const std::string& header = layout_.headers[field];
  const std::string_view text = cell(field);
  if (text == header) remark = "repeats the header; give each table a file of its own";
  return {line(), field, about_cell(text, header, remark)};
}

std::string about_cell(std::string_view cell, std::string_view header, std::string_view remark) {
  return fmt::format("{} in column {} {}", cell.empty() ? "the empty cell" : shown(cell),
                     shown(header), remark);
}

Fault too_long(size_t line) {
  return {line, 0,
          fmt::format("the line is longer than the limit of {} MiB, or a quote in it is not closed",
                      longest_row >> 20U)};
}

}  // namespace pilot::csv
