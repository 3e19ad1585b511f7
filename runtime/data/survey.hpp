// What each column of some data files holds, found in one pass and with no program.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <vector>

namespace pilot {

struct ColumnSurvey {
  // Number includes true and false. Date is an ISO date or a time of day. A mixture is Text.
  enum class Kind : uint8_t { Number, Text, Date };
  static constexpr size_t most_values = 65;

  std::string header;  // as the first file that has it writes it
  Kind kind = Kind::Number;
  bool everywhere = true;  // every file has it
  bool repeated = false;   // it stands twice in some file, so a program cannot read it
  size_t present = 0;
  size_t missing = 0;  // in the files that have it
  size_t numbers = 0;  // how many of the present cells are numbers

  // Of the numbers, and of the dates as seconds since 1970. NaN if there are none.
  double least = std::numeric_limits<double>::quiet_NaN();
  double greatest = std::numeric_limits<double>::quiet_NaN();
  bool whole = false;

  // These skip missing cells, and never compare across files.
  bool rises = false;          // it never falls, and is not constant; strictly if runs == present
  bool constant_step = false;  // it rises, always by the same amount
  size_t runs = 0;             // stretches of equal values

  // The first `most_values` distinct values, in order of appearance. 3 and 3.0 are one value.
  std::vector<std::string> values;
};

// One entry for each header, in order of appearance. Takes what load() takes, and throws the same
// UserErrors about the shape of a file.
std::vector<ColumnSurvey> survey(std::span<const std::string> paths);

}  // namespace pilot
