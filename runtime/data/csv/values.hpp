// What the text of one cell means: a number, a date or nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pilot::csv {

// Empty, NA, NaN, null and the like.
bool is_missing(std::string_view cell);

// Takes a decimal point or comma, true and false. What is missing is NaN. False for other text.
bool read_number(std::string_view cell, double& value);

// Why read_number refuses the cell, to follow the cell in a message.
std::string why_no_number(std::string_view cell);

struct Instant {
  enum class Form : uint8_t { Local, Zoned, TimeOfDay };
  Form form = Form::Local;
  long double seconds = 0;  // since 1970, or since midnight
};

// An ISO 8601 date, with or without a time and a zone, or a time of day.
std::optional<Instant> read_instant(std::string_view cell);

}  // namespace pilot::csv
