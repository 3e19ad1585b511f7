// Values over frames, made small enough for a page. web/data.js reads them back.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace pilot {

// Deflated, and then in base64.
std::string packed_bytes(std::string_view bytes);

struct Packed {
  std::string data;
  int power = 0;  // values are rounded to a multiple of 10 to this power
  // Above 1, each run of this many frames keeps only its least and greatest value, a missing one,
  // and perhaps its events.
  size_t stride = 1;
};

// Every frame, to six digits of the values' spread.
Packed packed_whole(std::span<const double> values);

// About the size of that, at a fraction of the cost.
size_t likely_size(std::span<const double> values);

// The same if it fits, or else with four digits and then fewer frames. `events` are frames that
// matter most.
Packed packed_within(std::span<const double> values, std::span<const size_t> events,
                     size_t most_bytes);

}  // namespace pilot
