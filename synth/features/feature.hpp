// What a predicate can look at: a named value, or a function applied to other features.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "lang/ir/graph.hpp"
#include "lang/ir/unit.hpp"
#include "lang/syntax/syntax.hpp"
#include "synth/features/category.hpp"
#include "synth/features/statistics.hpp"

namespace pilot {

// A function that the search may apply. One over time comes once for each window length.
struct Function {
  std::string name;
  size_t arity = 0;   // the features that it takes
  size_t frames = 0;  // a last, constant argument; 0 if it has none
  double length = 0;  // the description length of choosing it
  size_t declared_at = 0;

  bool is_associative() const { return name == "+" || name == "*" || is_extreme(); }
  bool is_extreme() const { return arity == 2 && (name == "min" || name == "max"); }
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
  bool reads_dwell = false;
};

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

  double own_length = 0;  // the description length of its outermost choice
  double length = 0;      // and of spelling it out in full
  double odd_length = 0;  // the part of that which is for what a person would not write
  size_t windows = 0;     // how many lie one inside the other

  // If it tests for some levels of a category. Its recipe then gives only its type.
  const Category* category = nullptr;
  LevelSet levels;
  double set_length = 0;  // the part of its length that says which; 0 if the sketch names it

  // Most features are only ever screened, so these wait for FeaturePool::measure.
  mutable Summary scale;
  mutable std::once_flag measured;

  const FeatureType& type() const { return *recipe->type; }
  bool is_flag() const { return type().flag; }
  // The logarithm of an age, which serves only as a power in a rate.
  bool is_power() const { return reads_dwell() && given.is_call("log"); }
  bool reads_dwell() const { return recipe->reads_dwell; }
  bool is_difference() const { return function != nullptr && function->name == "-"; }
  Expr expr() const;
};

using Features = std::vector<const Feature*>;

// The one given feature in `feature` that stands where `model` has another; null if they differ in
// anything else.
const Feature* substitute(const Feature* feature, const Feature* model);

// Whether they are one formula, said of the same thing or of two like things.
inline bool are_alike(const Feature* a, const Feature* b) {
  return a == b || (a->nodes >= 3 && substitute(a, b) != nullptr);
}

// `min(min(a, b), c)` as `min(a, b, c)`.
Expr applied(const Function& function, std::vector<Expr> arguments);

}  // namespace pilot
