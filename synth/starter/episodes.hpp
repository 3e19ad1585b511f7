// Which columns mark the episodes, the groups and the time.
#pragma once

#include "synth/starter/field.hpp"

namespace pilot::starter {

struct Framing {
  Fields episode;
  Field* group = nullptr;
  Field* clock = nullptr;
};

// Keeps what is given, and fills in the rest from the free columns. A name only proposes: the
// values must bear it out. Gives the rows in the order of those episodes.
Order find_framing(Framing& framing, const Fields& free, std::span<const size_t> file_ends);

// Whether it has one value for each of the episodes, and another for each.
bool names_each(const Field& field, const Order& order);

}  // namespace pilot::starter
