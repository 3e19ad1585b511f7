// A first sketch for some data files, made from what their columns are called and hold.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace pilot {

struct StarterOptions {
  std::string label;                 // the column of recorded actions, if there is one
  std::vector<std::string> observe;  // the outputs; with no label and none given, they are guessed
  size_t actions = 0;                // how many, with no label; 0 guesses
  std::vector<std::string> ignore;   // columns to leave out
};

struct Starter {
  std::string sketch;              // commented, and ready for synthesis
  std::vector<std::string> notes;  // what was guessed or left out
};

// Throws UserError.
Starter starter_sketch(std::span<const std::string> paths, const StarterOptions& options = {});

}  // namespace pilot
