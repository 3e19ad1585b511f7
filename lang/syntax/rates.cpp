#include "lang/syntax/rates.hpp"

#include <algorithm>

namespace pilot {
namespace {

using Kind = Factor::Kind;

// A program's own function hides a built-in.
bool calls_builtin(const Program& program, const Expr& expr, std::string_view name) {
  return expr.is_call(name) && std::ranges::none_of(program.statements, [&](const Statement& own) {
           return own.keyword == Keyword::Fn && own.head.name.text == name;
         });
}

void add_factors(const Program& program, const Expr& expr, std::vector<Factor>& factors) {
  const auto calls = [&](std::string_view name) {
    return expr.args.size() == 2 && calls_builtin(program, expr, name);
  };
  if (expr.is_call("*")) {
    for (const Expr& arg : expr.args) add_factors(program, arg, factors);
  } else if (calls("doubling") || calls("halving")) {
    factors.push_back({expr.text == "doubling" ? Kind::Doubling : Kind::Halving, &expr.args.back(),
                       &expr.args.front()});
  } else if (calls("power")) {
    factors.push_back({Kind::Power, &expr.args.back(), &expr.args.front()});
  } else if (calls("times")) {
    factors.push_back({Kind::Times, &expr.args.front(), &expr.args.back()});
  } else {
    const bool base = (literal_value(expr) || expr.kind == Expr::Kind::Fit) &&
                      std::ranges::count(factors, Kind::Base, &Factor::kind) == 0;
    factors.push_back({base ? Kind::Base : Kind::Other, &expr});
  }
}

}  // namespace

std::vector<Factor> factors_of(const Program& program, const Expr& hazard) {
  std::vector<Factor> factors;
  if (calls_builtin(program, hazard, "hazard") && hazard.args.size() == 1)
    add_factors(program, hazard.args[0], factors);
  return factors;
}

bool has_star(const Statement& statement) {
  return statement.keyword == Keyword::Rule &&
         (statement.items[0].name.text == "*" || statement.items[1].name.text == "*");
}

bool is_catch_all(const Statement& statement) {
  constexpr double largest_chance = 1e-4;
  if (!has_star(statement)) return false;
  const Expr& condition = statement.head.values[0];
  return condition.is_call("chance") && condition.args.size() == 1 &&
         literal_value(condition.args[0]).value_or(1) <= largest_chance;
}

}  // namespace pilot
