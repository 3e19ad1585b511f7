// What the text of one cell means: a number, a date or nothing.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace pilot::csv {

// Empty, a lone point, NA, NaN, null and the like.
bool is_missing(std::string_view cell);

// Takes a decimal point or comma, true and false. What is missing is NaN. False for other text.
bool read_number(std::string_view cell, double& value);

// Why read_number refuses the cell, to follow the cell in a message.
std::string why_no_number(std::string_view cell);

struct Instant {
  enum class Form : uint8_t { Local, Zoned, TimeOfDay };
  enum class Order : uint8_t { Fixed, DayFirst, MonthFirst };
  Form form = Form::Local;
  long double seconds = 0;  // since 1970, or since midnight
  // What a date such as 22/12/2026 shows of a file's habit. Where it could be read either way it
  // shows nothing, and is read with the month first.
  Order order = Order::Fixed;
  int64_t if_day_first = 0;  // the seconds to add then
};

// A date, with or without a time and a zone, or a time of day.
std::optional<Instant> read_instant(std::string_view cell);

}  // namespace pilot::csv
