// What the text of one cell means: a number, a date or nothing.
#include "runtime/data/csv/values.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <limits>

#include "runtime/data/csv/text.hpp"

namespace pilot::csv {
namespace {

constexpr std::string_view digits = "0123456789";

bool is_digit(char c) { return c >= '0' && c <= '9'; }

bool is_word(std::string_view cell, std::string_view lower_case) {
  return std::ranges::equal(cell, lower_case, [](char c, char lower) {
    return (c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c) == lower;
  });
}

bool parse(std::string_view text, char mark, double& value) {
  const char* begin = text.data();
  const char* end = begin + text.size();
  const auto result = fast_float::from_chars_advanced(
      begin, end, value, fast_float::parse_options(fast_float::chars_format::general, mark));
  return result.ptr == end && result.ec != std::errc::invalid_argument;
}

bool skip(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

// Takes exactly `count` digits.
bool take(std::string_view& text, size_t count, int& value) {
  if (text.size() < count) return false;
  value = 0;
  for (const char c : text.substr(0, count)) {
    if (!is_digit(c)) return false;
    value = value * 10 + (c - '0');
  }
  text.remove_prefix(count);
  return true;
}

std::optional<long double> take_date(std::string_view& text) {
  int y = 0;
  int m = 0;
  int d = 0;
  if (!take(text, 4, y) || !(skip(text, "-") || skip(text, "/")) || !take(text, 2, m) ||
      !(skip(text, "-") || skip(text, "/")) || !take(text, 2, d)) {
    return std::nullopt;
  }
  const auto date = std::chrono::year(y) / m / d;
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_seconds(std::chrono::sys_days(date)).time_since_epoch().count();
}

// Alone, 12:30 could be minutes and seconds, so seconds are optional only after a date.
std::optional<long double> take_time(std::string_view& text, bool dated) {
  int h = 0;
  int m = 0;
  int s = 0;
  if (!(take(text, 2, h) || take(text, 1, h)) || !skip(text, ":") || !take(text, 2, m) || m > 59 ||
      (dated && h > 24)) {
    return std::nullopt;
  }
  long double fraction = 0;
  long double scale = 1;
  if (skip(text, ":")) {
    if (!take(text, 2, s) || s > 60) return std::nullopt;
    if (skip(text, ".") || skip(text, ",")) {
      for (int digit = 0; scale < 1e30L && take(text, 1, digit); scale *= 10) {
        fraction = fraction * 10 + digit;
      }
    }
  } else if (!dated) {
    return std::nullopt;
  }
  return h * 3600 + m * 60 + s + fraction / scale;
}

// Seconds ahead of UTC.
std::optional<int> read_zone(std::string_view text) {
  skip(text, " ");
  if (is_word(text, "z") || text == "UTC") return 0;
  const int sign = skip(text, "+") ? 1 : skip(text, "-") ? -1 : 0;
  int h = 0;
  int m = 0;
  if (sign == 0 || !take(text, 2, h)) return std::nullopt;
  if ((skip(text, ":") || !text.empty()) && !take(text, 2, m)) return std::nullopt;
  if (!text.empty() || h > 23 || m > 59) return std::nullopt;
  return sign * (h * 3600 + m * 60);
}

[[gnu::noinline]] bool read_unusual_number(std::string_view cell, double& value) {
  if (is_missing(cell) || is_word(cell, "none") || is_word(cell, "nat")) {
    value = std::numeric_limits<double>::quiet_NaN();
    return true;
  }
  if (is_word(cell, "true") || is_word(cell, "false")) {
    value = is_word(cell, "true") ? 1 : 0;
    return true;
  }
  const bool negative = skip(cell, "-") || skip(cell, "\u2212");
  if (!negative) skip(cell, "+");
  if (cell.empty() || cell.front() == '-' || cell.back() == ',') return false;
  if (!parse(cell, cell.find(',') == std::string_view::npos ? '.' : ',', value)) return false;
  if (negative) value = -value;
  return true;
}

}  // namespace

bool is_missing(std::string_view cell) {
  if (cell.empty()) return true;
  if (cell.size() > 4 || is_digit(cell[0])) return false;
  return std::ranges::any_of(
      std::initializer_list<std::string_view>{"na", "nan", "null", "n/a", "#n/a", "<na>"},
      [&](std::string_view word) { return is_word(cell, word); });
}

// Most of loading is spent here. Signs come at random, so no branch is taken on them.
[[gnu::flatten]] bool read_number(std::string_view cell, double& value) {
  const size_t negative = !cell.empty() && cell[0] == '-' ? 1 : 0;
  const std::string_view magnitude(cell.data() + negative, cell.size() - negative);
  if (magnitude.empty() || !is_digit(magnitude[0]) || !parse(magnitude, '.', value)) {
    return read_unusual_number(cell, value);
  }
  value = std::bit_cast<double>(std::bit_cast<uint64_t>(value) | uint64_t{negative} << 63U);
  return true;
}

std::string why_no_number(std::string_view cell) {
  if (!is_utf8(cell)) return "is not UTF-8 text; save the file as UTF-8";
  if (read_instant(cell)) return "is a date or a time, which only the `time` column may hold";
  const size_t group = cell.find_first_not_of("+-0123456789");
  const size_t rest = cell.find_first_of(digits, group);
  const bool grouped =
      rest != std::string_view::npos && group > 0 &&
      cell.find_first_not_of("+-0123456789.,'_ \u00A0\u202F") == std::string_view::npos &&
      std::min(cell.find_first_not_of(digits, rest), cell.size()) == rest + 3;
  if (grouped) return "has thousands separators; save the numbers without them";
  if (cell.find_first_of(digits) != std::string_view::npos && !cell.starts_with('#')) {
    return "is not a number written like -12.5 or 1.25e3";
  }
  return "is not a number; if it stands for no value, list it after `missing` in the program, and "
         "to use the column as text, compare it, as in `features road == \"urban\"`";
}

std::optional<Instant> read_instant(std::string_view cell) {
  if (std::string_view rest = cell; const auto time = take_time(rest, false)) {
    if (!rest.empty()) return std::nullopt;
    return Instant{Instant::Form::TimeOfDay, *time};
  }
  const auto date = take_date(cell);
  if (!date) return std::nullopt;
  if (cell.empty()) return Instant{Instant::Form::Local, *date};
  if (!skip(cell, "T") && !skip(cell, "t") && !skip(cell, " ")) return std::nullopt;
  const auto time = take_time(cell, true);
  if (!time) return std::nullopt;
  if (cell.empty()) return Instant{Instant::Form::Local, *date + *time};
  const auto zone = read_zone(cell);
  if (!zone) return std::nullopt;
  return Instant{Instant::Form::Zoned, *date - *zone + *time};
}

}  // namespace pilot::csv
