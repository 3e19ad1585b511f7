// Comparing and showing the text in data files.
#pragma once

#include <string>
#include <string_view>

namespace pilot::csv {

bool is_utf8(std::string_view text);

// Keys that are equal for texts that differ only in how accents are encoded,
std::string composed(std::string_view text);
// or also in letter case,
std::string caseless(std::string_view text);
// or also in accents, in spacing and in a leading `#`.
std::string header_key(std::string_view text);

// In backquotes for a message: cut short, with bytes that a terminal would act on escaped.
std::string shown(std::string_view text);

}  // namespace pilot::csv
