#include "lang/edit/reopen.hpp"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

#include "lang/check/link.hpp"
#include "lang/edit/lets.hpp"
#include "lang/syntax/rates.hpp"

namespace pilot {
namespace {

void open_number(Expr& expr) {
  const auto value = literal_value(expr);
  if (!value) return;
  Word unit = (expr.args.empty() ? expr : expr.args[0]).unit;
  expr = {.kind = Expr::Kind::Fit, .args = {number_expr(*value)}, .unit = std::move(unit)};
}

void add_terms(Expr& sum, std::vector<Expr*>& terms) {
  if ((!sum.is_call("+") && !sum.is_call("-")) || literal_value(sum)) return terms.push_back(&sum);
  for (Expr& arg : sum.args) add_terms(arg, terms);
}

// The number that a term is multiplied by, as in `2 * x`, or is, as in `if wet then 2 else 0`.
Expr* coefficient_of(Expr& term) {
  if (term.is_call("if") && literal_value(term.args[1]) && literal_value(term.args[2]) == 0)
    return &term.args[1];
  if (term.is_call("/")) return coefficient_of(term.args[0]);
  if (!term.is_call("*")) return nullptr;
  for (Expr& arg : term.args) {
    if (Expr* number = literal_value(arg) ? &arg : coefficient_of(arg)) return number;
  }
  return nullptr;
}

// The constant of a sum that the term is a multiple of, as the 9 in `0.3 * (9 - x)`.
Expr* inner_constant(Expr& term) {
  if (!term.is_call("*")) return nullptr;
  for (Expr& factor : term.args) {
    std::vector<Expr*> terms;
    add_terms(factor, terms);
    const auto found = std::ranges::find_if(
        terms, [](const Expr* one) { return literal_value(*one).has_value(); });
    if (terms.size() > 1 && found != terms.end()) return *found;
  }
  return nullptr;
}

// Opens the numbers of a sum, or of a comparison's two sides, that the data can tell apart: one
// constant, and the coefficients. A comparison is the same at any scale, so one term sets that.
void open_sum(std::span<Expr> sides) {
  std::vector<Expr*> terms;
  for (Expr& side : sides) add_terms(side, terms);
  Expr* constant = nullptr;
  std::vector<Expr*> coefficients;
  bool scaled = sides.size() == 1;
  bool opened = false;
  for (Expr* term : terms) {
    if (term->kind == Expr::Kind::Fit) {
      opened = true;
    } else if (literal_value(*term)) {
      constant = term;
    } else if (Expr* number = coefficient_of(*term)) {
      coefficients.push_back(number);
      if (constant == nullptr) constant = inner_constant(*term);
    } else {
      scaled = true;
      if (term->is_call("exp")) open_sum(term->args);
    }
  }
  if (constant != nullptr && !opened) open_number(*constant);
  for (size_t i = scaled ? 0 : 1; i < coefficients.size(); ++i) open_number(*coefficients[i]);
}

void open_sums(Expr& expr) {
  for (Expr& arg : expr.args) open_sums(arg);
  if (expr.is_call("chance")) open_sum(expr.args);
  if (expr.is_comparison() && expr.args.size() > 2) open_sum(std::span(expr.args).first(2));
}

// A certain comparison has no gradient, and opening it would soften it, so it stays. So do a rate's
// bounds and reference values, which the data cannot tell from the rate itself.
void open_conditions(const Program& program, Expr& expr, std::set<const Expr*>& wanted) {
  if (expr.is_call("chance") || (expr.is_comparison() && expr.args.size() > 2)) {
    for (const Expr& arg : expr.args) wanted.insert(&arg);
  }
  for (const Factor& factor : factors_of(program, expr)) {
    if (factor.kind == Factor::Kind::Power ||
        (factor.kind != Factor::Kind::Other && literal_value(*factor.number) > 0))
      wanted.insert(factor.number);
  }
  if (wanted.erase(&expr) > 0) open_number(expr);
  for (Expr& arg : expr.args) open_conditions(program, arg, wanted);
}

// Moves an expression into a `let`, so that its holes are not copied, and adds that to `lets`. They
// can stand last, as rules and laws see all.
void share(Expr& expr, std::string& lets, const std::string& taken) {
  std::string name = "shared" + std::to_string(lets.size());
  while (taken.find(name) != std::string::npos) name += '_';
  lets += "let " + name + " = " + print(std::exchange(expr, name_expr(name))) + "\n";
}

void share_holes(Expr& expr, std::string& lets, const std::string& taken) {
  if (expr.kind == Expr::Kind::Fit) return share(expr, lets, taken);
  for (Expr& arg : expr.args) share_holes(arg, lets, taken);
}

// Only the ratios of a `categorical`'s weights count, so the largest stays as it is.
void open_observation(Statement& statement, bool sums) {
  std::vector<Expr*> weights;
  for (Expr& arg : statement.head.values[0].args) {
    if (arg.is_call("=")) {
      weights.push_back(&arg.args[1]);
    } else if (sums) {
      open_sum({&arg, 1});
    } else {
      open_number(arg);
    }
  }
  const auto largest = std::ranges::max_element(
      weights, {}, [](const Expr* weight) { return literal_value(*weight); });
  for (Expr* weight : weights) {
    if (weight != *largest) open_number(*weight);
  }
}

void open_rule(Expr& condition) {
  if (condition == name_expr("false") || first_hole(condition) != nullptr) return;
  condition = {.kind = Expr::Kind::Search, .args = {condition}};
}

// Whether a rule with `*` would stand for any pair, if it came after these statements.
bool finds_a_pair(const Program& program, const Statement& rule, std::span<const Statement> above) {
  const auto actions = std::ranges::find(program.statements, Keyword::Actions, &Statement::keyword);
  if (actions == program.statements.end()) return false;
  for (const Item& from : actions->items) {
    for (const Item& to : actions->items) {
      const auto covers = [&](const Statement& statement) {
        return matches(statement, from.name.text, to.name.text);
      };
      if (from.name != to.name && covers(rule) && std::ranges::none_of(above, covers)) return true;
    }
  }
  return false;
}

}  // namespace

Program reopen(const Program& policy, Reopen what) {
  Linked linked = link(policy);
  Program& program = linked.program;
  if (what == Reopen::AllPairs) std::erase_if(program.statements, is_catch_all);
  if (what == Reopen::SharedNumbers) write_out_lets(program);
  const std::string written = what == Reopen::SharedNumbers ? print(program) : "";
  std::string text;
  std::string last;
  for (const Statement& before : program.statements) {
    Statement statement = before;
    if (statement.keyword == Keyword::Observe && what != Reopen::OnlyRules) {
      // A number that several actions share would be torn apart by a hole's copies.
      const bool several = statement.items.size() > 1 || statement.items[0].name.text == "*";
      if (!several || what == Reopen::SharedNumbers)
        open_observation(statement, what == Reopen::SharedNumbers);
      if (several && what == Reopen::SharedNumbers)
        share_holes(statement.head.values[0], last, written);
    } else if (what == Reopen::SharedNumbers && is_shared_number(program, statement)) {
      open_number(statement.head.values[0]);
    } else if (is_catch_all(statement) ||
               (has_star(statement) &&
                !finds_a_pair(program, statement, {program.statements.data(), &before}))) {
      // The data says nothing about its numbers.
    } else if (what == Reopen::Numbers || what == Reopen::SharedNumbers) {
      std::set<const Expr*> wanted;
      each_expr(statement, [&](Expr& expr) { open_conditions(program, expr, wanted); });
      if (what == Reopen::SharedNumbers) each_expr(statement, open_sums);
      if (what == Reopen::SharedNumbers && has_star(statement) && statement != before)
        share(statement.head.values[0], last, written);
    } else if (statement.keyword == Keyword::Rule) {
      open_rule(statement.head.values[0]);
    }
    const bool kept = statement == before && what != Reopen::SharedNumbers;
    text += (kept ? std::string(statement.span.text()) : print(statement)) + "\n";
  }
  const std::string rest = "rule * -> * when ??\n";
  if (what == Reopen::AllPairs &&
      finds_a_pair(program, parse(rest).statements[0], program.statements))
    last = rest;
  return parse_revision(policy, text + last);
}

}  // namespace pilot
