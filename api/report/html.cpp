#include "api/report/html.hpp"

#include <utf8proc.h>

#include <algorithm>

namespace pilot {

std::string legible(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    utf8proc_int32_t letter = 0;
    const auto size = static_cast<size_t>(std::max<utf8proc_ssize_t>(
        1, utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                            std::ssize(text), &letter)));
    const bool allowed = letter >= ' ' ? letter != 0xFFFE && letter != 0xFFFF
                                       : letter == '\n' || letter == '\t' || letter == '\r';
    result += allowed ? text.substr(0, size) : "\uFFFD";
    text.remove_prefix(size);
  }
  return result;
}

Html escaped(std::string_view text) {
  Html result;
  for (const char c : legible(text)) {
    switch (c) {
      case '<': result.markup += "&lt;"; break;
      case '>': result.markup += "&gt;"; break;
      case '&': result.markup += "&amp;"; break;
      case '"': result.markup += "&quot;"; break;
      case '\'': result.markup += "&#39;"; break;
      default: result.markup += c;
    }
  }
  return result;
}

Html base64(std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  Html data;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - at);
    unsigned bits = 0;
    for (size_t i = 0; i < count; ++i)
      bits |= static_cast<unsigned char>(bytes[at + i]) << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i)
      data.markup += i > count ? '=' : digits[bits >> (18 - 6 * i) & 63];
  }
  return data;
}

}  // namespace pilot
