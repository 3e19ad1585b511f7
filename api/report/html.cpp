#include "api/report/html.hpp"

#include <array>

#include "runtime/data/csv/text.hpp"

namespace pilot {

std::string clipped(std::string_view text, size_t most_bytes) {
  size_t end = std::min(text.size(), most_bytes);
  while (end > 0 && end < text.size() && (text[end] & 0xC0) == 0x80) --end;
  std::string kept(text.substr(0, end));
  const bool valid = csv::is_utf8(kept);
  for (char& c : kept) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte < ' ' && c != '\n' && c != '\t') || (byte > 0x7F && !valid)) c = '?';
  }
  return end < text.size() ? kept + "…" : kept;
}

Html escaped(std::string_view text, size_t most_bytes) {
  Html result;
  for (const char c : clipped(text, most_bytes)) {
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

// First Okabe and Ito's colours, which colour-blind readers can tell apart.
std::string action_colour(size_t action) {
  constexpr std::array first{"#0072b2", "#e69f00", "#009e73", "#d55e00",
                             "#cc79a7", "#56b4e9", "#d9c800", "#555555"};
  if (action < first.size()) return first[action];
  return fmt::format("hsl({},55%,{}%)", action * 137 % 360, 38 + action % 3 * 12);
}

Html embedded_png(std::string_view bytes, std::string_view description) {
  Html data;
  for (size_t at = 0; at < bytes.size(); at += 3) {
    const size_t count = std::min<size_t>(3, bytes.size() - at);
    unsigned bits = 0;
    for (size_t i = 0; i < count; ++i)
      bits |= static_cast<unsigned char>(bytes[at + i]) << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i)
      data.markup += i > count ? '=' : base64_digits[bits >> (18 - 6 * i) & 63];
  }
  return html(R"(<img alt="{}" src="data:image/png;base64,{}">)", description, data);
}

}  // namespace pilot
