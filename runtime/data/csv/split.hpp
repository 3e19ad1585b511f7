// Cuts text into rows, and rows into cells.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pilot::csv {

// The limit that docs/data.md states, for a row with the line breaks in its quotes.
inline constexpr size_t longest_row = size_t{4} << 20U;

// This many bytes can be read past the end of a Splitter's text, and of each of its cells.
inline constexpr size_t overread = 32;

// The length of the whole rows at the start of some text that goes on.
size_t whole_rows(std::string_view text, char separator);

// A quote counts only at the start of a field. The separator ' ' is any run of spaces and tabs.
class Splitter {
 public:
  // The text ends with a line end.
  Splitter(std::string_view text, char separator)
      : next_(text.data()), end_(text.data() + text.size()), separator_(separator) {}

  // Moves to the next row. With `quotes` false, it ends with its line whatever it holds.
  bool next(bool quotes = true);

  std::string_view rest() const { return {next_, end_}; }
  std::string_view row() const { return {fields_[0].begin(), fields_[size_ - 1].end()}; }
  size_t line() const { return line_; }  // from 0
  size_t lines_passed() const { return next_line_; }
  size_t size() const { return size_; }
  // The field whose opening quote swallows line ends and is not properly closed, or size().
  size_t unclosed() const { return unclosed_ < size_ ? unclosed_ : size_; }

  bool quoted(size_t field) const { return trimmed(fields_[field]).starts_with('"'); }
  // Without spaces and quotes around it. Valid until the next call.
  std::string_view cell(size_t field) {
    std::string_view text = fields_[field];
    if (text.starts_with(' ')) text.remove_prefix(1);
    if (!text.empty() && is_bare(text.front()) && is_bare(text.back())) return text;
    return unwrapped(text);
  }

  static std::string_view trimmed(std::string_view text);

 private:
  static bool is_bare(char c) { return static_cast<signed char>(c) > '"'; }
  std::string_view unwrapped(std::string_view text);
  // These return where the row's line end is; the first, null if the row has a quote.
  const char* split_plain();
  const char* split_any(bool quotes);

  const char* next_;
  const char* end_;
  char separator_;
  size_t line_ = 0;
  size_t next_line_ = 0;
  size_t size_ = 0;
  size_t unclosed_ = 0;
  std::vector<std::string_view> fields_;  // the first `size_` count
  std::string unescaped_;
};

}  // namespace pilot::csv
