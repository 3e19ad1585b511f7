// Writes answers into a sketch's own text, so that all else comes out exactly as it went in.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "lang/ir/model.hpp"

namespace pilot {

struct Answers {
  std::map<HoleKey, Expr> holes;  // one that is absent stays open
  std::vector<size_t> order;      // of Model::rules; empty for the order they have
  std::set<size_t> dropped;       // rules that came out false
  std::vector<std::pair<std::string, Expr>> lets;
  std::optional<double> every;  // in the clock's unit
};

// Sets the answer for one of the model's parameters. `open` keeps it a hole that starts there.
void answer_number(const Model& model, size_t parameter, double value, bool open, Answers& answers);

// A line with `*` or several actions is written once for each copy of its holes.
std::string fill(const Model& sketch, const Answers& answers);

}  // namespace pilot
