// What a column's header says about it: a name that a program can use, a unit, and a likely job.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace pilot::starter {

struct Header {
  // What the name proposes. The values decide.
  enum class Job {
    Unknown,
    Clock,
    Subject,  // such as `driver` or `animal_id`
    Episode,  // such as `trial`
    Counter,  // such as `frame` or `world_index`
    Label,
    Control,  // such as `throttle`: more likely an action's effect than its cause
  };
  std::string name;  // may be empty or reserved; see unique_name
  std::string unit;
  std::string new_unit;            // what a `unit` statement must declare for it
  std::string time_unit;           // its unit if it proves to be a clock, as for `t_s` or `millis`
  std::vector<std::string> words;  // in lower case, without the unit and numbers
  Job job = Job::Unknown;
  bool is_id = false;      // such as `car_id`
  bool is_timely = false;  // such as `time_on_task`
  bool is_rating = false;  // such as `coder2`

  // Whether any of its words is in the list, which is separated by spaces.
  bool has(std::string_view list) const;
};

Header read_header(std::string_view text);

// The ASCII words of a text in lower case, without accents, joined by `_`.
std::string snake_case(std::string_view text);

// A name that the parser takes and that is not in `taken`, to which it is added. `stem` stands in
// for an empty name, and before one that starts with a digit.
std::string unique_name(std::string name, std::string_view stem, std::set<std::string>& taken);

}  // namespace pilot::starter
