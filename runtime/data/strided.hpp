// Evenly spaced numbers of any type in someone else's memory, read as Values.
#pragma once

#include <cstddef>
#include <cstring>
#include <limits>
#include <span>
#include <vector>

namespace pilot {

template <class Value>
class Strided {
 public:
  Strided() = default;
  Strided(std::span<const Value> cells) : Strided(cells.data(), cells.size(), sizeof(Value)) {}
  Strided(const std::vector<Value>& cells) : Strided(std::span(cells)) {}
  // The stride is in bytes. `absent`, if it is given, marks the cells that are missing.
  template <class Cell>
  Strided(const Cell* first, size_t size, ptrdiff_t stride, const bool* absent = nullptr)
      : first_(reinterpret_cast<const std::byte*>(first)),
        size_(size),
        stride_(stride),
        absent_(absent),
        convert_(&convert<Cell>) {}

  size_t size() const { return size_; }
  Value operator[](size_t index) const {
    Value value;
    copy(index, {&value, 1});
    return value;
  }
  void copy(size_t begin, std::span<Value> out) const {
    convert_(first_ + static_cast<ptrdiff_t>(begin) * stride_, stride_, out);
    if constexpr (std::is_floating_point_v<Value>) {
      for (size_t i = 0; i < out.size() && absent_ != nullptr; ++i) {
        if (absent_[begin + i]) out[i] = std::numeric_limits<Value>::quiet_NaN();
      }
    }
  }

  // Enough for a range-based loop.
  struct Iterator {
    const Strided* cells;
    size_t index;

    Value operator*() const { return (*cells)[index]; }
    void operator++() { ++index; }
    bool operator==(const Iterator&) const = default;
  };
  Iterator begin() const { return {this, 0}; }
  Iterator end() const { return {this, size_}; }

 private:
  template <class Cell>
  static void convert(const std::byte* from, ptrdiff_t stride, std::span<Value> out) {
    for (size_t i = 0; i < out.size(); ++i) {
      Cell cell;
      std::memcpy(&cell, from + static_cast<ptrdiff_t>(i) * stride, sizeof cell);
      out[i] = static_cast<Value>(cell);  // NOLINT(bugprone-signed-char-misuse): it is a number
    }
  }

  const std::byte* first_ = nullptr;
  size_t size_ = 0;
  ptrdiff_t stride_ = 0;
  const bool* absent_ = nullptr;
  void (*convert_)(const std::byte*, ptrdiff_t, std::span<Value>) = nullptr;
};

}  // namespace pilot
