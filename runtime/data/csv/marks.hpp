// Whether `1,234` and `1.234` have decimals or thousands, by what the other numbers show.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>

#include "runtime/data/csv/fault.hpp"

namespace pilot::csv {

// The points and commas seen in the numbers of one column, or of a whole file.
class Marks {
 public:
  // Takes a cell that is a number.
  void note(std::string_view number, size_t line, size_t field) {
    const bool plain = sure_[point] && !doubt_needed(number);
    if (!plain) examine(number, line, field);
  }

  // Joins what was seen further on, in text that starts on `first_line`.
  void add(const Marks& later, size_t first_line = 0);
  void trust_commas() { sure_[comma] = true; }
  bool doubts_commas() const { return doubt_[comma].has_value(); }

  // The first number that could be read either way, given these columns and the rest of the file.
  static std::optional<Fault> ambiguity(std::span<const Marks> columns, Marks file);

 private:
  static constexpr size_t point = 0;
  static constexpr size_t comma = 1;

  // After one sure point, only a comma with three digits behind it can raise a doubt.
  static bool doubt_needed(std::string_view number) {
    return number.size() > 4 && number[number.size() - 4] == ',';
  }
  void examine(std::string_view number, size_t line, size_t field);

  std::array<bool, 2> sure_{};                 // the mark has been seen as a decimal mark
  std::array<std::optional<Fault>, 2> doubt_;  // the first number where it could group thousands
};

}  // namespace pilot::csv
