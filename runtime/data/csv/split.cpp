// Cuts text into rows, and rows into cells.
#include "runtime/data/csv/split.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace pilot::csv {
namespace {

constexpr size_t none = std::string_view::npos;

bool is_line_end(char c) { return c == '\n' || c == '\r'; }
bool is_space(char c) { return c == ' ' || c == '\t'; }
bool separates(char c, char separator) { return separator == ' ' ? is_space(c) : c == separator; }

// A bit for each of `overread` bytes that is one of the wanted.
template <class... Char>
uint32_t find_all(const char* bytes, Char... wanted) {
  uint32_t found = 0;
#ifdef __SSE2__
  for (unsigned at = 0; at < overread; at += sizeof(__m128i)) {
    const __m128i part = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes + at));
    const __m128i equal = (_mm_cmpeq_epi8(part, _mm_set1_epi8(wanted)) | ...);
    found |= static_cast<uint32_t>(_mm_movemask_epi8(equal)) << at;
  }
#else
  for (unsigned at = 0; at < overread; ++at) {
    found |= static_cast<uint32_t>(((bytes[at] == wanted) || ...)) << at;
  }
#endif
  return found;
}

// Takes \n, \r, \r\n, and the \r\r\n that Python's csv module writes on Windows.
const char* past_line_end(const char* at, const char* end) {
  const std::string_view rest(at, end);
  return at + (*at == '\n' ? 1 : rest.starts_with("\r\n") ? 2 : rest.starts_with("\r\r\n") ? 3 : 1);
}

size_t closing_quote(std::string_view text, size_t opening) {
  size_t at = text.find('"', opening + 1);
  while (at != none && at + 1 < text.size() && text[at + 1] == '"') at = text.find('"', at + 2);
  return at;
}

bool starts_field(std::string_view text, size_t at, char separator) {
  for (; at > 0 && !is_line_end(text[at - 1]) && !separates(text[at - 1], separator); --at) {
    if (!is_space(text[at - 1])) return false;
  }
  return true;
}

}  // namespace

size_t whole_rows(std::string_view text, char separator) {
  // A \r at the very end may be the start of a longer line end.
  for (int i = 0; i < 2 && text.ends_with('\r'); ++i) text.remove_suffix(1);
  size_t whole = 0;
  for (size_t from = 0;;) {
    size_t opening = text.find('"', from);
    while (opening != none && !starts_field(text, opening, separator)) {
      opening = text.find('"', opening + 1);
    }
    size_t last = std::min(opening, text.size());
    while (last > from && !is_line_end(text[last - 1])) --last;
    if (last > from) whole = last;
    const size_t closing = opening == none ? none : closing_quote(text, opening);
    if (closing == none) return whole;
    from = closing + 1;
  }
}

bool Splitter::next(bool quotes) {
  if (next_ == end_) return false;
  line_ = next_line_++;
  unclosed_ = none;
  const char* line_end = separator_ == ' ' ? nullptr : split_plain();
  if (line_end == nullptr) line_end = split_any(quotes);
  next_ = past_line_end(line_end, end_);
  return true;
}

const char* Splitter::split_plain() {
  size_t count = 0;
  const char* begin = next_;
  for (const char* at = next_;; at += overread) {
    if (fields_.size() <= count + overread) fields_.resize(2 * (count + overread));
    std::string_view* const fields = fields_.data();
    const uint32_t stops = find_all(at, '\n', '\r', '"');
    uint32_t ends = find_all(at, separator_) & (stops - 1) & ~stops;
    for (; ends != 0; ends &= ends - 1) {
      const char* end = at + std::countr_zero(ends);
      fields[count++] = {begin, end};
      begin = end + 1;
    }
    if (stops == 0) continue;
    const char* stop = at + std::countr_zero(stops);
    fields[count] = {begin, stop};
    size_ = count + 1;
    return *stop == '"' ? nullptr : stop;
  }
}

const char* Splitter::split_any(bool quotes) {
  const char separator = separator_;
  const char other_separator = separator == ' ' ? '\t' : separator;
  const auto skip_spaces = [&](const char* at) {
    while (is_space(*at) && (separator == ' ' || *at != separator)) ++at;
    return at;
  };
  size_ = 0;
  for (const char* at = next_;; ++at) {
    const char* begin = at;
    at = skip_spaces(at);
    if (separator == ' ' && is_line_end(*at) && size_ > 0) return at;
    const char* closed = nullptr;  // just past quotes that hold a line end
    if (quotes && *at == '"') {
      const size_t closing = closing_quote({at, end_}, 0);
      const char* end = closing == none ? end_ - 1 : at + closing + 1;
      while ((at = std::find_if(at, end, is_line_end)) != end) {
        at = past_line_end(at, end);
        ++next_line_;
        closed = end;
      }
      if (closing == none) unclosed_ = std::min(unclosed_, size_);
    }
    uint32_t stops = 0;
    while ((stops = find_all(at, '\n', '\r', separator, other_separator)) == 0) at += overread;
    at += std::countr_zero(stops);
    if (closed != nullptr && skip_spaces(closed) < at) unclosed_ = std::min(unclosed_, size_);
    if (fields_.size() <= size_) fields_.resize(2 * size_ + 1);
    fields_[size_++] = {begin, at};
    if (is_line_end(*at)) return at;
  }
}

std::string_view Splitter::trimmed(std::string_view text) {
  constexpr std::string_view no_break_space = "\u00A0";
  const auto blank = [](char c) { return is_space(c) || is_line_end(c) || c == '\0'; };
  while (!text.empty() && (blank(text.front()) || text.starts_with(no_break_space))) {
    text.remove_prefix(blank(text.front()) ? 1 : no_break_space.size());
  }
  while (!text.empty() && (blank(text.back()) || text.ends_with(no_break_space))) {
    text.remove_suffix(blank(text.back()) ? 1 : no_break_space.size());
  }
  return text;
}

std::string_view Splitter::unwrapped(std::string_view text) {
  text = trimmed(text);
  if (!text.starts_with('"') || closing_quote(text, 0) != text.size() - 1) return text;
  text = trimmed(text.substr(1, text.size() - 2));
  if (text.find('"') == none) return text;
  unescaped_.clear();
  for (size_t i = 0; i < text.size(); i += text[i] == '"' ? 2 : 1) unescaped_ += text[i];
  const size_t size = unescaped_.size();
  return {unescaped_.append(overread, '\0').data(), size};
}

}  // namespace pilot::csv
