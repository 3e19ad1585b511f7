// A first sketch for some recordings, made from what their columns hold and are called.
#pragma once

#include <string>
#include <vector>

#include "runtime/data/sheet.hpp"

namespace pilot {

// What is not given is guessed.
struct StarterOptions {
  std::string label;                 // the column of recorded actions, if there is one
  std::vector<std::string> observe;  // the outputs; guessed only with no label
  size_t actions = 0;                // how many, with no label
  std::vector<std::string> ignore;   // columns to leave out
  std::vector<std::string> episode;  // the columns that together name an episode
  std::string group;                 // the column that says whose it is
  std::string time;                  // the clock
};

struct Starter {
  std::string sketch;              // commented, and ready for synthesis
  std::vector<std::string> notes;  // what was guessed or left out
  // What of that a caller who shows no notes must still hear: the rows may be out of order, or a
  // column that seemed to be the best was left out.
  std::vector<std::string> warnings;
};

// Throws UserError.
Starter starter_sketch(const Recordings& recordings, const StarterOptions& options = {});

}  // namespace pilot
