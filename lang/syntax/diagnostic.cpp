#include "lang/syntax/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <numeric>
#include <utility>
#include <vector>

namespace pilot {
namespace {

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

size_t characters(std::string_view text) {
  return text.size() - static_cast<size_t>(std::ranges::count_if(text, continues_character));
}

size_t line_start(const Span& span) {
  return span.begin == 0 ? 0 : span.source->text.rfind('\n', span.begin - 1) + 1;
}

std::string render(Span where, std::string_view cause) {
  constexpr size_t margin = 120;  // of a very long line, only the part near the fault is shown
  const std::string_view text = where.source->text;
  size_t from = std::max(line_start(where), where.begin - std::min(where.begin, margin));
  size_t to = std::min({text.find('\n', where.begin), text.size(), where.begin + margin});
  while (from < where.begin && continues_character(text[from])) ++from;
  while (to < text.size() && continues_character(text[to])) ++to;

  std::string line(text.substr(from, to - from));
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
  const size_t indent = characters(text.substr(from, where.begin - from));
  const size_t width = characters(text.substr(where.begin, std::min(where.end, to) - where.begin));
  return fmt::format("{}:{}:{}: error: {}\n  {}\n  {}^{}", where.source->path, where.line(),
                     where.column(), cause, line, std::string(indent, ' '),
                     std::string(std::max<size_t>(width, 1) - 1, '~'));
}

Diagnostic in_program(Span where, std::string_view cause) {
  if (where.source == nullptr)
    return {.cause = std::string(cause), .text = fmt::format("error: {}", cause)};
  const size_t last = std::max(where.begin, where.end);
  const Span end{where.source, last, last};
  return {std::string(cause), where.source->path, where.line(),        where.column(),
          end.line(),         end.column(),       render(where, cause)};
}

// The place is "file", "file:line" or "file:line:column".
Diagnostic in_file(std::string_view place, std::string_view cause) {
  Diagnostic found{.cause = std::string(cause), .text = fmt::format("{}: error: {}", place, cause)};
  while (found.column == 0) {
    const size_t colon = place.rfind(':');
    if (colon == std::string_view::npos) break;
    size_t number = 0;
    if (std::from_chars(place.begin() + colon + 1, place.end(), number).ptr != place.end() ||
        number == 0)
      break;
    found.column = std::exchange(found.line, number);
    place.remove_suffix(place.size() - colon);
  }
  found.file = place;
  found.end_line = found.line;
  found.end_column = found.column == 0 ? 0 : found.column + 1;
  return found;
}

std::string joined(const std::vector<Diagnostic>& all) {
  std::string text;
  for (const Diagnostic& one : all) text += (text.empty() ? "" : "\n") + one.text;
  return text;
}

std::vector<Diagnostic> gathered(std::span<const UserError> errors) {
  std::vector<Diagnostic> all;
  for (const UserError& error : errors)
    all.insert(all.end(), error.diagnostics().begin(), error.diagnostics().end());
  return all;
}

// Letter case is free, and two swapped neighbours count as one edit.
size_t edit_distance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) {
    return std::tolower(static_cast<unsigned char>(a[i])) ==
           std::tolower(static_cast<unsigned char>(b[j]));
  };
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> old(b.size() + 1);
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 0; i < a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i + 1;
    for (size_t j = 0; j < b.size(); ++j) {
      row[j + 1] = std::min({old[j + 1] + 1, row[j] + 1, old[j] + (same(i, j) ? 0 : 1)});
      if (i > 0 && j > 0 && same(i, j - 1) && same(i - 1, j)) {
        row[j + 1] = std::min(row[j + 1], older[j - 1] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string_view Span::text() const {
  return source == nullptr ? "" : std::string_view(source->text).substr(begin, end - begin);
}

size_t Span::line() const {
  return 1 + static_cast<size_t>(
                 std::ranges::count(std::string_view(source->text).substr(0, begin), '\n'));
}

size_t Span::column() const {
  return 1 + characters(Span{source, line_start(*this), begin}.text());
}

UserError::UserError(std::string_view cause) : UserError(Span{}, cause) {}

UserError::UserError(std::string_view place, std::string_view cause)
    : UserError(std::vector{in_file(place, cause)}) {}

UserError::UserError(Span where, std::string_view cause)
    : UserError(std::vector{in_program(where, cause)}) {}

UserError::UserError(std::span<const UserError> all) : UserError(gathered(all)) {}

UserError::UserError(std::vector<Diagnostic> all)
    : std::runtime_error(joined(all)),
      diagnostics_(std::make_shared<const std::vector<Diagnostic>>(std::move(all))) {}

std::string suggestion(std::string_view name, std::span<const std::string> known) {
  constexpr size_t longest = 100;
  const std::string* best = nullptr;
  size_t least = name.size() / 2 + 2;
  for (const std::string& other : known) {
    if (other == name || std::max(name.size(), other.size()) > longest) continue;
    const size_t distance = edit_distance(name, other);
    if (distance < least && distance < std::max(name.size(), other.size())) {
      least = distance;
      best = &other;
    }
  }
  return best == nullptr ? "" : fmt::format("; did you mean `{}`?", *best);
}

}  // namespace pilot
