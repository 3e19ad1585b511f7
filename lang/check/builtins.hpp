// The operators and built-in functions: one table entry each, with its unit rule and lowering.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lang/check/lowering.hpp"

namespace pilot {

// A call that is being lowered.
struct Call {
  Lowering& lowering;
  const Expr& expr;
  const Scope& scope;

  size_t size() const { return expr.args.size(); }
  Value any(size_t i) const { return lowering.lower(expr.args[i], scope); }
  Value number(size_t i) const { return lowering.number(any(i)); }
  Term term(const Value& value) const { return lowering.term(value.node); }
};

struct Builtin {
  std::string_view name;
  size_t least_arguments;
  size_t most_arguments;
  Value (*lower)(const Call&);
};

const Builtin* find_builtin(std::string_view name);
std::vector<std::string> builtin_names();
void check_argument_count(const Expr& call, size_t least, size_t most);

// conditions.cpp
Value compare(const Call& call);
Value among(const Call& call);
Value connect(const Call& call);
Value negate(const Call& call);
Value chance(const Call& call);
Value is_missing(const Call& call);

// rates.cpp
Value hazard(const Call& call);
Value doubling(const Call& call);
Value halving(const Call& call);
Value times(const Call& call);
Value power_factor(const Call& call);

// time.cpp
Value dwell(const Call& call);

// objects.cpp
Value select_object(const Call& call);
Value field_of(const Value& object, const Expr& access);

}  // namespace pilot
