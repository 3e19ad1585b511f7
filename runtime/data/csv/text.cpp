// Comparing and showing the text in data files.
#include "runtime/data/csv/text.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <optional>

namespace pilot::csv {
namespace {

bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; });
}

// Nothing if the text is not UTF-8.
std::optional<std::string> normalized(std::string_view text, unsigned options) {
  // Sorting marks takes quadratic time, so a text too long to be a name is only checked.
  constexpr size_t longest_name = 4096;
  utf8proc_uint8_t* bytes = nullptr;
  const auto size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text), &bytes,
                   static_cast<utf8proc_option_t>(text.size() > longest_name ? 0 : options));
  const std::unique_ptr<utf8proc_uint8_t, void (*)(void*)> owner(bytes, std::free);
  if (size < 0) return std::nullopt;
  return std::string(bytes, bytes + size);
}

std::string key(std::string_view text, unsigned options) {
  std::string result(text);
  if (!is_ascii(text)) return normalized(text, options | UTF8PROC_COMPOSE).value_or(result);
  if ((options & UTF8PROC_CASEFOLD) != 0) {
    for (char& c : result) c = static_cast<char>(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
  }
  return result;
}

}  // namespace

bool is_utf8(std::string_view text) { return is_ascii(text) || normalized(text, 0); }

std::string composed(std::string_view text) { return key(text, 0); }

std::string caseless(std::string_view text) { return key(text, UTF8PROC_CASEFOLD); }

std::string header_key(std::string_view text) {
  if (text.size() > 1 && text[0] == '#') text.remove_prefix(1);
  std::string result;
  bool spaced = false;
  for (const char c :
       key(text, UTF8PROC_CASEFOLD | UTF8PROC_STRIPMARK | UTF8PROC_COMPAT | UTF8PROC_IGNORE)) {
    const bool space = static_cast<unsigned char>(c) <= ' ';
    if (!space && spaced && !result.empty()) result += ' ';
    if (!space) result += c;
    spaced = space;
  }
  return result;
}

std::string shown(std::string_view text) {
  constexpr size_t longest = 60;
  const bool valid = is_utf8(text);
  std::string result = "`";
  for (const unsigned char c : text) {
    const bool mid_character = valid && (c & 0xC0U) == 0x80;
    if (result.size() > longest && !mid_character) return result + "...`";
    if (c < ' ' || c == 0x7F || (c > 0x7F && !valid)) {
      result += fmt::format("\\x{:02X}", c);
    } else {
      result += static_cast<char>(c);
    }
  }
  return result + '`';
}

}  // namespace pilot::csv
