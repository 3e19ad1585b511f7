// What a column's header says about it: a name that a program can use, a unit, and a likely job.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace pilot::starter {

struct Header {
  enum class Job {
    Unknown,
    Clock,
    Episode,
    Counter,     // such as `frame` or `row`
    Identifier,  // such as `car_id`
    Label,
    Control,  // such as `throttle`: more likely an action's effect than its cause
  };
  std::string name;  // may be empty or reserved; see unique_name
  std::string unit;
  std::string new_unit;  // what a `unit` statement must declare for it
  Job job = Job::Unknown;
};

Header read_header(std::string_view text);

// The ASCII words of a text in lower case, without accents, joined by `_`.
std::string snake_case(std::string_view text);

// A name that the parser takes and that is not in `taken`, to which it is added. `stem` stands in
// for an empty name, and before one that starts with a digit.
std::string unique_name(std::string name, std::string_view stem, std::set<std::string>& taken);

}  // namespace pilot::starter
