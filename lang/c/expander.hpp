// Completes template text (lang/c/templates.hpp), and gathers the helpers that it calls.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "lang/c/text.hpp"

namespace pilot::c {

// After a helper's name, asks for its double-precision copy in a single-precision header.
inline constexpr std::string_view wide_suffix = "_wide";

class Expander {
 public:
  Expander(const std::string& prefix, bool single);

  // The value is template text. A line that holds only an empty variable is dropped.
  void set(const std::string& variable, std::string value);
  void set_flag(const std::string& flag, bool value) { flags_[flag] = value; }

  // A prefixed name for something of the user's. Only the public names have a prior claim.
  std::string claim(const std::string& name) { return scope_.claim(prefix_ + name); }
  // Names all that the templates define, and gives what a function's own names must not hide.
  const Scope& close_scope();

  std::string expand(std::string_view text);
  // The helpers that the text expanded so far calls, each after those that it calls.
  const std::string& helpers() const { return helpers_; }

 private:
  const std::string& global(const std::string& name);
  void define(const std::string& name);
  bool strip_conditions(std::string_view& line) const;
  std::string substitute(std::string_view text);

  std::string prefix_;
  Scope scope_;
  std::map<std::string, std::string> variables_;
  std::map<std::string, bool> flags_;
  std::map<std::string, std::string> globals_;
  std::set<std::string> defined_;
  std::string helpers_;
};

}  // namespace pilot::c
