// The modes that do not look ahead, on episodes that may go on from earlier frames. Where an
// episode is cut makes no difference to any digit.
#pragma once

#include <optional>

#include "runtime/infer/inference.hpp"

namespace pilot {

// What an episode's frames so far hand to its next.
struct Carried {
  Sweep::Carry sweep;
  Series evidence;  // by action, of the last frame
  // Where rules read `dwell`, and from the frame on where doubles were not enough.
  std::optional<Trellis<Wide>::Checkpoint> checkpoint;
  // In its place where no outputs are weighed, as nothing then revives what has underflowed.
  std::optional<Trellis<double>::Checkpoint> plain_checkpoint;
};

// As infer(), and leaves the replay as averaged() would. `carried` goes by episode, or is empty for
// episodes that are whole.
Beliefs filter(const Model& model, const Table& table, Replay& replay, Mode mode,
               std::span<Carried> carried = {});

}  // namespace pilot
