// What a predicate can look at: a named value, or a function applied to other features.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "lang/ir/graph.hpp"
#include "lang/ir/unit.hpp"
#include "lang/syntax/syntax.hpp"

namespace pilot {

// A function that the search may apply. One over time comes once for each window length.
struct Function {
  std::string name;
  size_t arity = 0;   // the features that it takes
  size_t frames = 0;  // a last, constant argument; 0 if it has none
  double price = 0;   // of choosing it, in nats
  size_t declared_at = 0;
};

struct FeatureType {
  Unit unit;
  bool flag = false;  // a condition, whose values are log-odds: infinite if it is certain
  bool plain = true;  // a unit that people think in: a given feature's, a time or none
};

// A function lowered for some types of argument. Argument i is column `first_argument + i`.
struct Recipe {
  Formula formula;
  const FeatureType* type = nullptr;
  size_t first_argument = 0;
  bool pointwise = false;  // it reads only its arguments, and only on the present frame
  bool converts = false;   // to the type's unit, from an odd one
};

// In nats: the price of using a position other than in a difference.
inline constexpr double lone_position = 2.5;

// Immutable and unique, so features are compared by address and ordered by `hash`.
struct Feature {
  const Function* function = nullptr;  // null for a given feature
  std::vector<const Feature*> arguments;
  const Recipe* recipe = nullptr;
  Expr given;

  uint64_t hash = 0;
  size_t nodes = 1;
  size_t declared_at = 0;  // the last statement that it needs
  bool temporal = false;   // the search has applied a function over time in it
  bool converted = false;  // its text may have another unit than its values

  // Measured on a sample.
  double centre = 0;
  double spread = 0;  // 0 if it never changes
  bool has_missing = false;
  bool nears_zero = false;
  bool is_position = false;  // see FeaturePool::find_positions
  uint64_t fingerprint = 0;  // the same for features that differ only by scale, sign or offset

  double own_price = 0;  // of its outermost choice, in nats
  double price = 0;      // of spelling it out in full

  const FeatureType& type() const { return *recipe->type; }
  bool is_flag() const { return type().flag; }
  bool is_difference() const { return function != nullptr && function->name == "-"; }
  Expr expr() const;
};

// The one given feature in `feature` that stands where `model` has another; null if they differ in
// anything else.
const Feature* substitute(const Feature* feature, const Feature* model);

// Whether they are one formula, said of the same thing or of two like things.
inline bool are_alike(const Feature* a, const Feature* b) {
  return a == b || (a->nodes >= 3 && substitute(a, b) != nullptr);
}

}  // namespace pilot
