// Recordings as they are given: files, or columns in memory that stand for a file each.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "runtime/data/strided.hpp"

namespace pilot {

// A view of one column. Whoever made it keeps the cells alive.
struct SheetColumn {
  enum class Kind : uint8_t { Numbers, Dates, Texts };

  std::string header;
  Kind kind = Kind::Numbers;
  Strided<double> numbers;  // NaN is missing; dates are seconds since 1970
  Strided<int32_t> codes;   // of texts: positions in `levels`, or -1 for missing
  std::vector<std::string> levels;

  size_t rows() const { return kind == Kind::Texts ? codes.size() : numbers.size(); }
};

// It is read as a file with these headers and cells would be.
struct Sheet {
  std::string name;  // stands for the file's name, in messages and episodes
  std::vector<SheetColumn> columns;
  // As LoadOptions::bare_labels says, with this header. All sheets of a load are bare, or none.
  bool bare = false;
  static constexpr const char* bare_labels = "label_position";
};

// The paths of files and folders, or sheets.
using Recordings = std::variant<std::vector<std::string>, std::vector<Sheet>>;

}  // namespace pilot
