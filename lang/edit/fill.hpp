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
  std::vector<size_t> priority;   // see sort_by_priority()
  std::set<size_t> unseen;        // rules that only keep a switch possible, and so go last
  std::vector<std::pair<std::string, Expr>> lets;
  std::optional<double> every;  // in the clock's unit
  std::optional<double> gap;    // of `gaps over`, likewise
};

// Puts rules in the order that they are tried. Those that one searched line makes go by the place
// of their targets in `priority`, which lists all actions or none.
void sort_by_priority(const Model& model, std::span<const size_t> priority,
                      std::vector<size_t>& rules);

// Sets the answer for one of the model's parameters. `open` keeps it a hole that starts there.
void answer_number(const Model& model, size_t parameter, double value, bool open, Answers& answers);

// A line with `*` or several actions is written once for each copy of its holes. A `*` stays
// where the search gave most of the copies that it stands for one answer.
std::string fill(const Model& sketch, const Answers& answers);

}  // namespace pilot
