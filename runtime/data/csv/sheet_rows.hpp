// A sheet's rows, with each cell as the text that a file would hold.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/data/csv/fault.hpp"
#include "runtime/data/sheet.hpp"

namespace pilot::csv {

// It answers as Rows does.
class SheetRows {
 public:
  // Throws UserError if the columns differ in length.
  explicit SheetRows(const Sheet& sheet);

  size_t size() const { return size_; }
  // Makes these rows the block that next() goes through.
  void select(size_t begin, size_t end);

  bool next() { return ++row_ < end_; }
  std::string_view cell(size_t field);
  static bool is_empty() { return false; }
  static bool has_number() { return true; }
  size_t expected() const { return end_ - row_; }
  size_t line() const { return row_ - begin_; }
  Fault fault(size_t field, std::string_view remark);

 private:
  struct Field {
    std::vector<std::string> levels;  // trimmed, with room after each as a Splitter's cells have
    uint64_t bits = 0;                // of the number that was last written out
    std::array<char, 96> text{};
    size_t size = 0;
  };

  const Sheet& sheet_;
  std::vector<Field> fields_;
  size_t size_ = 0;
  size_t begin_ = 0;
  size_t row_ = 0;
  size_t end_ = 0;
};

}  // namespace pilot::csv
