#include "lang/syntax/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace pilot {

bool Expr::is_comparison() const {
  constexpr std::array<std::string_view, 6> signs{"<", "<=", ">", ">=", "==", "!="};
  return kind == Kind::Call && std::ranges::count(signs, text) > 0;
}

bool Expr::operator==(const Expr& other) const {
  return kind == other.kind && unit == other.unit && args == other.args &&
         (kind == Kind::Number ? number == other.number : text == other.text);
}

Expr number_expr(double value, std::string unit) {
  Expr size{.kind = Expr::Kind::Number,
            .text = fmt::format("{}", std::fabs(value)),
            .number = std::fabs(value),
            .unit = {std::move(unit)}};
  return value < 0 ? call_expr("-", {std::move(size)}) : size;
}

Expr name_expr(std::string name) { return {.kind = Expr::Kind::Name, .text = std::move(name)}; }

Expr call_expr(std::string function, std::vector<Expr> args) {
  return {.kind = Expr::Kind::Call, .text = std::move(function), .args = std::move(args)};
}

std::optional<double> literal_value(const Expr& expr) {
  if (expr.kind == Expr::Kind::Number) return expr.number;
  if (expr.is_call("-") && expr.args.size() == 1 && expr.args[0].kind == Expr::Kind::Number) {
    return -expr.args[0].number;
  }
  return std::nullopt;
}

const Expr* first_hole(const Expr& expr) {
  if (expr.kind == Expr::Kind::Fit || expr.kind == Expr::Kind::Search) return &expr;
  for (const Expr& arg : expr.args) {
    if (const Expr* hole = first_hole(arg)) return hole;
  }
  return nullptr;
}

const Expr* first_hole(const Statement& statement) {
  const Expr* hole = nullptr;
  each_expr(statement, [&](const Expr& expr) { hole = hole != nullptr ? hole : first_hole(expr); });
  return hole;
}

bool matches(const Statement& rule, std::string_view from, std::string_view to) {
  const auto fits = [](const Item& item, std::string_view action) {
    return item.name.text == "*" || item.name.text == action;
  };
  return rule.keyword == Keyword::Rule && fits(rule.items[0], from) && fits(rule.items[1], to);
}

std::string quote(std::string_view text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n' || c == '\r') quoted += '\\';
    quoted += c == '\n' ? 'n' : c == '\r' ? 'r' : c;
  }
  return quoted + '"';
}

bool is_reserved(std::string_view name) {
  constexpr std::array<std::string_view, 10> words{"and",  "or",   "not",   "if",   "then",
                                                   "else", "true", "false", "soft", "when"};
  return std::ranges::count(words, name) > 0;
}

}  // namespace pilot
