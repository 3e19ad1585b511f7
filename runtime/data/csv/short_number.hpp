// The commonest cells, such as -12.345, read eight digits at a time. A general parser spends most
// of its time on them in branches that depend on the number of digits.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "runtime/data/csv/values.hpp"

namespace pilot::csv {

// Up to eight characters, as the digits of a whole number.
class Digits {
 public:
  explicit Digits(const char* text) {
    std::memcpy(&bytes_, text, sizeof bytes_);
    bytes_ ^= each * '0';
  }

  // How many of the characters, from the first, are digits.
  size_t count() const {
    return std::countr_zero(((bytes_ + each * (0x80 - 10)) | bytes_) & each * 0x80) / 8;
  }

  // Of the first `count` digits, at least one: neighbours join into pairs, fours and then all.
  uint64_t value(size_t count) const {
    uint64_t v = bytes_ << (64 - 8 * count);
    v = (v * 10 + (v >> 8U)) & 0x00FF00FF00FF00FFU;
    v = (v * 100 + (v >> 16U)) & 0x0000FFFF0000FFFFU;
    return (v * 10'000 + (v >> 32U)) & 0xFFFFFFFFU;
  }

 private:
  static constexpr uint64_t each = 0x0101010101010101U;
  uint64_t bytes_ = 0;
};

// As read_number, for a cell of a Splitter, which may be read past its end.
inline bool read_cell_number(std::string_view cell, double& value) {
  // With 15 digits at most, both sides of the division are exact, so it rounds correctly.
  constexpr size_t longest = 16;
  static constexpr std::array<int64_t, 9> tens{1,       10,        100,        1000,       10'000,
                                               100'000, 1'000'000, 10'000'000, 100'000'000};
  if (std::endian::native != std::endian::little || cell.empty() || cell.size() > longest) {
    return read_number(cell, value);
  }
  const size_t negative = cell[0] == '-' ? 1 : 0;
  const char* text = cell.data() + negative;
  const size_t size = cell.size() - negative;
  const Digits before(text);
  const size_t whole = std::min(before.count(), size);
  if (whole == 0) return read_number(cell, value);
  auto mantissa = static_cast<int64_t>(before.value(whole));
  size_t decimals = 0;
  if (whole < size) {
    const Digits after(text + whole + 1);
    decimals = size - whole - 1;
    const bool marked = text[whole] == '.' || text[whole] == ',';
    if (!marked || decimals == 0 || after.count() < decimals) return read_number(cell, value);
    mantissa = mantissa * tens[decimals] + static_cast<int64_t>(after.value(decimals));
  }
  const double magnitude = static_cast<double>(mantissa) / static_cast<double>(tens[decimals]);
  value = std::bit_cast<double>(std::bit_cast<uint64_t>(magnitude) | uint64_t{negative} << 63U);
  return true;
}

}  // namespace pilot::csv
