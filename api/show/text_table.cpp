#include "api/show/text_table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace pilot::jobs {

std::string table_text(const TextRows& rows, size_t names) {
  constexpr size_t most_rows = 40;
  std::vector<size_t> widths(rows[0].size());
  const std::span shown = std::span(rows).first(std::min(rows.size(), most_rows + 1));
  for (const auto& row : shown) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : shown) {
    for (size_t i = 0; i < row.size(); ++i) {
      text += i == 0 ? "\n" : "  ";
      text += i < names ? fmt::format("{:<{}}", row[i], widths[i])
                        : fmt::format("{:>{}}", row[i], widths[i]);
    }
  }
  if (shown.size() < rows.size())
    text += fmt::format("\nand {} more; --json lists all", rows.size() - shown.size());
  return text + "\n";
}

}  // namespace pilot::jobs
