// A sketch with answers written into some of its holes.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "lang/edit/fill.hpp"

namespace pilot {

class Draft {
 public:
  explicit Draft(const Model& sketch) : sketch_(sketch) {}

  // Texts may hold holes of their own.
  std::map<HoleKey, std::string> answers;
  // Names and their texts. Only those that the answers come to read are written.
  std::vector<std::pair<std::string, std::string>> lets;

  // A line with no answer stays exactly as it is.
  Program program() const;

 private:
  const Model& sketch_;
};

// The model's program, with the numbers of its laws written in: as starts if `open`.
Program with_law_numbers(const Model& model, std::span<const double> values, bool open);

}  // namespace pilot
