// A column of texts or codes, whose levels have no order, so that a rule tests for a set of them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lang/syntax/syntax.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

class Lowering;

// Positions among a category's levels, in order.
using LevelSet = std::vector<uint32_t>;

struct Category {
  Expr column;
  std::vector<Expr> levels;        // those that occur
  std::vector<uint32_t> by_frame;  // `levels.size()` for any other value, or none

  // `x == 2`, or `x in (2, 5, 7)`.
  Expr test(const LevelSet& set) const;
  // What such a test lists, if it is one of this category.
  std::optional<LevelSet> set_of(const Expr& test) const;
  // In nats, of saying how many levels a set has, and which.
  double length(size_t count) const;
};

// Each input among the features that lists its `levels`, and each column that features compare with
// several values.
std::vector<Category> categories_of(Lowering& lowering, const Table& table);

struct Firing {
  double fired = 0;
  double passed = 0;

  // The log-likelihood of these weights at their own rate.
  double fit() const;
  double rate() const { return fired / (fired + passed + 1e-9); }
};

struct Partition {
  LevelSet set;  // empty if there is none
  Firing inside;
  Firing outside;
  double gain = 0;  // over one rate for all
};

// The set other than `from` that gains most, less `price` times its length, among those that levels
// join or leave in the order of their evidence. The weights are indexed as `by_frame` is.
Partition best_partition(const Category& category, std::span<const Firing> weights,
                         const LevelSet& from, double price);

}  // namespace pilot
