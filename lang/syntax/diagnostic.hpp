// A user's mistake, and where it stands. Broken invariants throw std::logic_error instead.
#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace pilot {

struct Source {
  std::string path;
  std::string text;
  size_t origin = 0;  // sets its offsets apart from those of the other files of a program
};

// A range of bytes in a source, which the Program or Model that holds the span keeps alive.
struct Span {
  const Source* source = nullptr;
  size_t begin = 0;
  size_t end = 0;

  std::string_view text() const;
  size_t line() const;
  size_t column() const;
};

// A fault in the user's program, data or files. what() is ready to show.
class UserError : public std::runtime_error {
 public:
  // "error: cause"
  explicit UserError(std::string_view cause);
  // "place: error: cause", where the place is such as "data.csv:12:3".
  UserError(std::string_view place, std::string_view cause);
  // "file:line:column: error: cause", then the source line and a caret.
  UserError(Span where, std::string_view cause);
};

// Takes a remark that does not stop the work, without prefix or newline.
using Warn = std::function<void(const std::string&)>;

// "; did you mean `x`?" for the known name nearest to a misspelt one, or nothing.
std::string suggestion(std::string_view name, std::span<const std::string> known);

}  // namespace pilot
