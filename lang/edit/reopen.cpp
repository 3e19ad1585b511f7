#include "lang/edit/reopen.hpp"

#include <algorithm>

#include "lang/check/link.hpp"

namespace pilot {
namespace {

void open_number(Expr& expr) {
  const auto value = literal_value(expr);
  if (!value) return;
  Word unit = (expr.args.empty() ? expr : expr.args[0]).unit;
  expr = {.kind = Expr::Kind::Fit, .args = {number_expr(*value)}, .unit = std::move(unit)};
}

// A certain comparison has no gradient, and opening it would soften it, so it stays.
void open_conditions(Expr& expr) {
  if (expr.is_call("chance") || (expr.is_comparison() && expr.args.size() > 2)) {
    for (Expr& arg : expr.args) open_number(arg);
  }
  for (Expr& arg : expr.args) open_conditions(arg);
}

void open_observation(Statement& statement) {
  for (Expr& arg : statement.head.values[0].args) open_number(arg);
}

void open_rule(Expr& condition) {
  if (condition == name_expr("false") || first_hole(condition) != nullptr) return;
  condition = {.kind = Expr::Kind::Search, .args = {condition}};
}

bool covers_all_pairs(const Program& program) {
  const auto actions = std::ranges::find(program.statements, Keyword::Actions, &Statement::keyword);
  if (actions == program.statements.end()) return true;
  for (const Item& from : actions->items) {
    for (const Item& to : actions->items) {
      const auto covers = [&](const Statement& rule) {
        return matches(rule, from.name.text, to.name.text);
      };
      if (from.name != to.name && std::ranges::none_of(program.statements, covers)) return false;
    }
  }
  return true;
}

}  // namespace

Program reopen(const Program& policy, Reopen what) {
  const Linked linked = link(policy);
  std::string text;
  for (Statement statement : linked.program.statements) {
    const Statement before = statement;
    const bool rule = statement.keyword == Keyword::Rule;
    if (what == Reopen::ConstantRates) {
      if (rule) continue;
    } else if (statement.keyword == Keyword::Observe && what != Reopen::OnlyRules) {
      // A number that several actions share would be torn apart by a hole's copies.
      if (statement.items.size() == 1 && statement.items[0].name.text != "*")
        open_observation(statement);
    } else if (what == Reopen::Numbers) {
      each_expr(statement, open_conditions);
    } else if (rule) {
      open_rule(statement.head.values[0]);
    }
    text += (statement == before ? std::string(statement.span.text()) : print(statement)) + "\n";
  }
  if (what == Reopen::ConstantRates) {
    Program bare = parse(text, policy.source->path);
    if (!covers_all_pairs(bare)) text += "rule * -> * when chance(?)\n";
  }
  if (what == Reopen::AllPairs && !covers_all_pairs(linked.program))
    text += "rule * -> * when ??\n";
  return parse_revision(policy, text);
}

}  // namespace pilot
