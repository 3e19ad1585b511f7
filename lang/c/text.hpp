// Names, numbers and users' text, spelt so that C and C++ take them for just that. The results are
// template text (lang/c/templates.hpp), in which a dollar sign is doubled.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace pilot::c {

// Hands out identifiers that differ from each other and from every keyword and standard macro.
class Scope {
 public:
  // The name, with `_` for what C cannot spell and as many trailing `_` as it needs.
  std::string claim(std::string_view wanted);

 private:
  std::set<std::string> taken_;
};

std::vector<std::string> words(std::string_view text);

// Letters and digits, with one `_` for each run of anything else.
std::string identifier(std::string_view text);

// One line that is safe inside /* */.
std::string comment(std::string_view text);

// A whole /* */ comment, broken into lines of the usual width.
std::string comment_block(std::string_view text, size_t indent);

std::string string_literal(std::string_view text);

// The shortest literal that reads back as the same double, or float.
std::string literal(double value, bool single);

}  // namespace pilot::c
