// Markup that only ever takes other text in escaped form.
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

// Valid UTF-8 of about this many bytes at most, with an ellipsis if it is cut.
std::string clipped(std::string_view text, size_t most_bytes = 400);

// As text, in an element or in a quoted attribute; what is very long is cut.
Html escaped(std::string_view text, size_t most_bytes = 400);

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

// The colour of an action, for CSS.
std::string action_colour(size_t action);

inline constexpr std::string_view base64_digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

Html embedded_png(std::string_view bytes, std::string_view description);

}  // namespace pilot
