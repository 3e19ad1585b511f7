// Markup, HTML or SVG, that only ever takes other text in escaped form.
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

namespace pilot {

struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
};

// With U+FFFD for each byte that is not UTF-8, and each character that XML does not allow.
std::string legible(std::string_view text);

// As text, in an element or in a quoted attribute.
Html escaped(std::string_view text);

template <class Value>
auto as_markup(const Value& value) {
  if constexpr (std::is_same_v<Value, Html>) {
    return std::string_view(value.markup);
  } else if constexpr (std::is_arithmetic_v<Value>) {
    return value;
  } else {
    return escaped(value).markup;
  }
}

// Like fmt::format, but each argument that is neither Html nor a number is escaped.
template <class... Values>
Html html(fmt::format_string<decltype(as_markup(std::declval<Values>()))...> pattern,
          const Values&... values) {
  return {fmt::format(pattern, as_markup(values)...)};
}

Html base64(std::string_view bytes);

}  // namespace pilot
