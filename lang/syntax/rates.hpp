// Reads the parts of a written rate, for whatever rewrites it or puts it into words.
#pragma once

#include <vector>

#include "lang/syntax/syntax.hpp"

namespace pilot {

struct Factor {
  enum class Kind {
    Base,  // the first number or `?` in the product
    Doubling,
    Halving,
    Times,
    Power,
    Other,
  };
  Kind kind = Kind::Other;
  const Expr* number = nullptr;  // the base, step, multiplier or exponent; all of any other factor
  const Expr* of = nullptr;      // what it varies with, or the condition
};

// The factors of the rate in a call of the built-in `hazard`; none for any other expression.
std::vector<Factor> factors_of(const Program& program, const Expr& hazard);

// Whether it is a rule with a `*`.
bool has_star(const Statement& statement);

// Whether it is a rule with a `*` and a constant chance so small that it is no estimate: it is
// there to keep possible the switches that were never seen.
bool is_catch_all(const Statement& statement);

}  // namespace pilot
