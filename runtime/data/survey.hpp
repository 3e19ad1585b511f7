// Every column of some recordings, read with no program to say what they are.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "runtime/data/sheet.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

struct ColumnSurvey {
  // Number includes true and false, and Date a time of day. A mixture is Text.
  enum class Kind : uint8_t { Number, Text, Date };
  static constexpr size_t most_texts = 1001;

  std::string header;  // as the first file that has it writes it
  Kind kind = Kind::Number;
  bool everywhere = true;  // every file has it
  bool repeated = false;   // it stands twice in some file, so a program cannot read it

  // By row: a number, a date's seconds since 1970 or midnight, or a text's position in `texts`.
  // Texts past the most have some larger number each. NaN is missing.
  Series cells;
  // Of Text: the first distinct cells, in order of appearance. Otherwise the few texts that stand
  // among many numbers, and are missing in `cells`.
  std::vector<std::string> texts;
  std::map<double, std::string> spellings;  // of the first numbers, such as `true` or `007`
};

struct Survey {
  std::vector<ColumnSurvey> columns;  // one for each header, in order of appearance
  std::vector<size_t> file_ends;      // the row after each file's last
};

// Takes what load() takes, and throws the same UserErrors about the shape of a file.
Survey survey(const Recordings& recordings);

}  // namespace pilot
