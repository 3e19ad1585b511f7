// Whether `1,234` and `1.234` have decimals or thousands, by what the other numbers show.
#include "runtime/data/csv/marks.hpp"

#include <algorithm>

#include "runtime/data/csv/text.hpp"

namespace pilot::csv {

void Marks::examine(std::string_view number, size_t line, size_t field) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  const auto at = std::ranges::find_if(number, [](char c) { return c == '.' || c == ','; });
  if (at == number.end()) return;
  const size_t mark = *at == '.' ? point : comma;
  const auto first = std::find_if(number.begin(), at, is_digit);
  const bool could_group = number.end() - at == 4 && first != at && at - first <= 3 &&
                           *first != '0' && std::all_of(at + 1, number.end(), is_digit);
  if (!could_group) {
    sure_[mark] = true;
  } else if (!doubt_[mark]) {
    doubt_[mark] = Fault{line, field, std::string(number)};
  }
}

void Marks::add(const Marks& later, size_t first_line) {
  for (const size_t mark : {point, comma}) {
    sure_[mark] = sure_[mark] || later.sure_[mark];
    if (doubt_[mark] || !later.doubt_[mark]) continue;
    doubt_[mark] = later.doubt_[mark];
    doubt_[mark]->line += first_line;
  }
}

std::optional<Fault> Marks::ambiguity(std::span<const Marks> columns, Marks file) {
  for (const Marks& column : columns) file.add(column);
  for (const Marks& column : columns) {
    // A column's own numbers come first, then the file's. With no evidence, a point is decimal.
    const bool decides = column.sure_[point] || column.sure_[comma];
    const auto& sure = decides ? column.sure_ : file.sure_;
    const bool commas_decimal = sure[comma] && !sure[point];
    const size_t suspect = commas_decimal ? point : comma;
    if (!column.doubt_[suspect]) continue;
    Fault fault = *column.doubt_[suspect];
    fault.cause = shown(fault.cause) + " could have decimals or thousands" +
                  (commas_decimal ? ", as other numbers have decimal commas"
                   : sure[point]  ? ", as other numbers have decimal points"
                                  : "") +
                  "; save the numbers with decimal points and no thousands separators";
    return fault;
  }
  return std::nullopt;
}

}  // namespace pilot::csv
