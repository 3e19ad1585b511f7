// The C text that is the same for every policy.
//
// In template text, `$name` is a name with the policy's prefix, `${name}` a variable and `$$` a
// dollar sign. A line that starts with `?flag:` is kept only if the flag is set, and one that
// starts with `!flag:` only if it is not.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace pilot::c::templates {

// A header is the opening, the helpers that the functions call, the stages, one kind of belief and
// the calls.
extern const std::string_view opening;
extern const std::string_view stages;
extern const std::string_view plain_belief;
extern const std::string_view aged_belief;  // for rules that read `dwell`
extern const std::string_view calls;

// What a shared library has before and after the header.
extern const std::string_view library_opening;
extern const std::string_view library_functions;

// The names that users of a header or library rely on.
extern const std::string_view public_names;

// By name. In each, `${self}` is its own name.
const std::map<std::string, std::string_view>& helpers();

}  // namespace pilot::c::templates
