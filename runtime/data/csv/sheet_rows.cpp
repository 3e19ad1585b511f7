#include "runtime/data/csv/sheet_rows.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>

#include "lang/syntax/diagnostic.hpp"
#include "runtime/data/csv/rows.hpp"
#include "runtime/data/csv/text.hpp"

namespace pilot::csv {
namespace {

// To the microsecond, which is all that a double holds of a date.
char* write_date(double seconds, char* out) {
  using namespace std::chrono;
  const double whole = std::floor(seconds);
  const sys_time<microseconds> time(
      microseconds(std::llround(whole) * 1'000'000 + std::llround((seconds - whole) * 1e6)));
  const year_month_day date(floor<days>(time));
  const hh_mm_ss clock(time - floor<days>(time));
  return fmt::format_to(
      out, FMT_COMPILE("{:04}-{:02}-{:02} {:02}:{:02}:{:02}.{:06}"), static_cast<int>(date.year()),
      static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()), clock.hours().count(),
      clock.minutes().count(), clock.seconds().count(), clock.subseconds().count());
}

}  // namespace

SheetRows::SheetRows(const Sheet& sheet) : sheet_(sheet), fields_(sheet.columns.size()) {
  if (sheet.columns.empty()) return;
  const auto [least, most] = std::ranges::minmax_element(sheet.columns, {}, &SheetColumn::rows);
  size_ = most->rows();
  if (least->rows() != size_) {
    throw UserError(sheet.name, fmt::format("its columns differ in length, from {} to {}",
                                            least->rows(), size_));
  }
}

void SheetRows::select(size_t begin, size_t end) {
  begin_ = begin;
  row_ = begin - 1;
  end_ = end;
}

std::string_view SheetRows::cell(size_t field) {
  const SheetColumn& column = sheet_.columns[field];
  Field& own = fields_[field];
  if (column.kind == SheetColumn::Kind::Texts) {
    const int32_t code = column.codes[row_];
    if (code < 0) return {};
    own.levels.resize(column.levels.size());
    std::string& level = own.levels.at(code);
    if (level.empty()) level.assign(Splitter::trimmed(column.levels[code])).append(overread, '\0');
    return {level.data(), level.size() - overread};
  }
  const double number = column.numbers[row_];
  char* const text = own.text.data();
  if (std::isnan(number)) return {};
  if (const auto bits = std::bit_cast<uint64_t>(number); own.size == 0 || own.bits != bits) {
    constexpr double year_9000 = 2.2e11;
    const bool date = column.kind == SheetColumn::Kind::Dates && std::fabs(number) < year_9000;
    own.bits = bits;
    own.size =
        (date ? write_date(number, text) : fmt::format_to(text, FMT_COMPILE("{}"), number)) - text;
  }
  return {text, own.size};
}

Fault SheetRows::fault(size_t field, std::string_view remark) {
  return {line(), field, about_cell(cell(field), sheet_.columns[field].header, remark)};
}

}  // namespace pilot::csv
