// A user's mistake, and where it stands. Broken invariants throw std::logic_error instead.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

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

// One mistake, as data. Lines and columns count from 1, and are 0 where they are not known. In a
// program a column is a character, and the end lies just past the last one; in data it is a field.
struct Diagnostic {
  std::string cause;
  std::string file;
  size_t line = 0;
  size_t column = 0;
  size_t end_line = 0;
  size_t end_column = 0;
  std::string text;  // all that, ready to show
};

// One or more faults in the user's program, data or files. what() is ready to show.
class UserError : public std::runtime_error {
 public:
  // "error: cause"
  explicit UserError(std::string_view cause);
  // "place: error: cause", where the place is such as "data.csv:12:3".
  UserError(std::string_view place, std::string_view cause);
  // "file:line:column: error: cause", then the source line and a caret.
  UserError(Span where, std::string_view cause);
  // Several that were found in one go, each on lines of its own.
  explicit UserError(std::vector<Diagnostic> all);
  explicit UserError(std::span<const UserError> all);

  // Never empty.
  const std::vector<Diagnostic>& diagnostics() const { return *diagnostics_; }

 private:
  std::shared_ptr<const std::vector<Diagnostic>> diagnostics_;
};

// Takes a remark that does not stop the work, without prefix or newline.
using Warn = std::function<void(const std::string&)>;

// "; did you mean `x`?" for the known name nearest to a misspelt one, or nothing.
std::string suggestion(std::string_view name, std::span<const std::string> known);

}  // namespace pilot
