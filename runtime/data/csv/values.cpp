// What the text of one cell means: a number, a date or nothing.
#include "runtime/data/csv/values.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <limits>
#include <utility>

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

// A number of up to four digits, or a month's English name or the start of it.
struct DatePart {
  int value = 0;
  size_t digits = 0;  // none for a name
};

std::optional<DatePart> take_part(std::string_view& text) {
  DatePart part;
  for (int digit = 0; part.digits < 4 && take(text, 1, digit); ++part.digits)
    part.value = part.value * 10 + digit;
  if (part.digits > 0) return part;
  const auto is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
  const size_t size = std::ranges::find_if_not(text, is_letter) - text.begin();
  constexpr std::array<std::string_view, 12> months{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  for (const std::string_view month : months) {
    ++part.value;
    if (size < 3 || !is_word(text.substr(0, size), month.substr(0, size))) continue;
    text.remove_prefix(size);
    return part;
  }
  return std::nullopt;
}

std::optional<int64_t> seconds_at(int year, int month, int day) {
  if (month > 12 || day > 31) return std::nullopt;
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return std::chrono::sys_seconds(std::chrono::sys_days(date)).time_since_epoch().count();
}

std::optional<Instant> take_date(std::string_view& text) {
  const auto a = take_part(text);
  if (!a || text.empty()) return std::nullopt;
  const char mark = text[0];
  if (std::string_view("-/. ").find(mark) == std::string_view::npos) return std::nullopt;
  text.remove_prefix(1);
  const auto b = take_part(text);
  if (!b || b->digits > 2 || !(skip(text, {&mark, 1}) || skip(text, ", "))) return std::nullopt;
  const auto c = take_part(text);
  const bool named = a->digits == 0 || b->digits == 0;
  if (!c || c->digits == 0 || a->digits + b->digits == 0 || (mark == ' ' && !named))
    return std::nullopt;
  const auto fixed = [](std::optional<int64_t> seconds) {
    return seconds ? std::optional(Instant{.seconds = static_cast<long double>(*seconds)})
                   : std::nullopt;
  };
  if (a->digits == 4) return fixed(seconds_at(a->value, b->value, c->value));
  // Beside a month's name, a short year stands last, as spreadsheets write it.
  if (a->digits > 2 || (c->digits != 4 && !(named && c->digits == 2))) return std::nullopt;
  const int year = c->digits == 4 ? c->value : c->value + (c->value < 69 ? 2000 : 1900);
  const auto day_first = seconds_at(year, b->value, a->value);
  const auto month_first = seconds_at(year, a->value, b->value);
  if (a->digits == 0) return fixed(month_first);
  if (b->digits == 0 || mark == '.') return fixed(day_first);
  auto date = fixed(month_first ? month_first : day_first);
  if (day_first && month_first) {
    date->if_day_first = *day_first - *month_first;
  } else if (date) {
    date->order = day_first ? Instant::Order::DayFirst : Instant::Order::MonthFirst;
  }
  return date;
}

// Takes an AM or PM, and turns the hour into one of 24.
bool take_half_day(std::string_view& text, int& hour) {
  std::string_view rest = text;
  if (!skip(rest, " ")) skip(rest, "\u202F");
  const bool after_noon = is_word(rest.substr(0, 2), "pm");
  if ((!after_noon && !is_word(rest.substr(0, 2), "am")) || hour < 1 || hour > 12) return false;
  text = rest.substr(2);
  hour = hour % 12 + (after_noon ? 12 : 0);
  return true;
}

// Alone, 12:30 could be minutes and seconds, so seconds are optional only after a date or before
// an AM or PM. With a fraction, as in 12:30.5, it is those.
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
  const bool has_hours = dated || !text.starts_with('.');
  if (!has_hours) s = std::exchange(m, std::exchange(h, 0));
  const bool has_seconds = !has_hours || skip(text, ":");
  if (has_seconds) {
    if (has_hours && (!take(text, 2, s) || s > 60)) return std::nullopt;
    if (skip(text, ".") || skip(text, ",")) {
      for (int digit = 0; scale < 1e30L && take(text, 1, digit); scale *= 10) {
        fraction = fraction * 10 + digit;
      }
    }
  }
  if (!take_half_day(text, h) && !has_seconds && !dated) return std::nullopt;
  return h * 3600 + m * 60 + s + fraction / scale;
}

// The `2 days ` that pandas writes before a length of time, in seconds; 0 if there is none.
int64_t take_days(std::string_view& text) {
  std::string_view rest = text;
  const auto days = take_part(rest);
  if (!days || days->digits == 0 || !skip(rest, " days ")) return 0;
  text = rest;
  return int64_t{days->value} * 86400;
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
      std::initializer_list<std::string_view>{".", "na", "nan", "null", "n/a", "#n/a", "<na>"},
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
  std::string_view rest = cell;
  const int64_t days = take_days(rest);
  if (const auto time = take_time(rest, false)) {
    if (!rest.empty()) return std::nullopt;
    return Instant{Instant::Form::TimeOfDay, *time + days};
  }
  auto date = take_date(cell);
  if (!date || cell.empty()) return date;
  if (!skip(cell, "T") && !skip(cell, "t") && !skip(cell, ", ") && !skip(cell, " "))
    return std::nullopt;
  skip(cell, " ");
  const auto time = take_time(cell, true);
  const auto zone = cell.empty() ? 0 : read_zone(cell);
  if (!time || !zone) return std::nullopt;
  if (!cell.empty()) date->form = Instant::Form::Zoned;
  date->seconds = date->seconds - *zone + *time;
  return date;
}

}  // namespace pilot::csv
