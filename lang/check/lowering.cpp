// Names, calls and holes.
#include "lang/check/lowering.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lang/check/builtins.hpp"
#include "lang/syntax/limits.hpp"

namespace pilot {
namespace {

// The program's own declaration hides a library's, but not from the library itself.
template <class Table>
auto visible(const Table& table, const std::string& name, const Scope& scope) {
  const typename Table::mapped_type::value_type* found = nullptr;
  if (const auto all = table.find(name); all != table.end()) {
    for (const auto& entry : all->second) {
      if (entry.order >= scope.horizon) continue;
      if (found == nullptr || entry.own == scope.own || entry.own == found->own) found = &entry;
    }
  }
  return found;
}

template <class Entries>
void refuse_repeat(const Entries& entries, const Word& name, bool own) {
  if (own && std::ranges::any_of(entries, [](const auto& entry) { return entry.own; })) {
    throw UserError(name.span, fmt::format("`{}` is already declared", name.text));
  }
}

bool declared_later(const Program& program, const std::string& name, bool function) {
  return std::ranges::any_of(program.statements, [&](const Statement& statement) {
    return statement.head.name.text == name && (statement.keyword == Keyword::Fn) == function &&
           statement.keyword != Keyword::Observe && statement.keyword != Keyword::Use;
  });
}

}  // namespace

void Lowering::declare(const Word& name, Value value, const Scope& scope) {
  refuse_repeat(values_[name.text], name, scope.own);
  values_[name.text].push_back({std::move(value), scope.horizon, scope.own});
}

void Lowering::redeclare(const std::string& name, Declared<Value> value) {
  for (NamedValue& named : model.values) {
    if (named.name == name && named.own == value.own) named.node = value.what.node;
  }
  values_[name].push_back(std::move(value));
}

void Lowering::declare(const Statement& function, const Scope& scope) {
  const Word& name = function.head.name;
  refuse_repeat(functions_[name.text], name, scope.own);
  functions_[name.text].push_back({function, scope.horizon, scope.own});
}

auto Lowering::find_value(const std::string& name, const Scope& scope) const
    -> const Declared<Value>* {
  return visible(values_, name, scope);
}

auto Lowering::find_function(const std::string& name, const Scope& scope) const
    -> const Declared<Statement>* {
  const auto* found = visible(functions_, name, scope);
  // A library means the built-in, whatever the program has put in its place.
  return found != nullptr && found->own && !scope.own ? nullptr : found;
}

void Lowering::unknown_value(const Expr& name, const Scope& scope) const {
  if (declared_later(model.program, name.text, false)) {
    throw UserError(name.span, fmt::format("`{}` is used before it is declared", name.text));
  }
  if (name.text == "dt") throw UserError(name.span, "`dt` needs a `time` statement before it");
  std::vector<std::string> known{"true", "false"};
  for (const auto& entry : scope.locals) known.push_back(entry.first);
  for (const auto& entry : values_) known.push_back(entry.first);
  throw UserError(name.span,
                  fmt::format("unknown name `{}`{}", name.text, suggestion(name.text, known)));
}

void Lowering::unknown_function(const Word& name, const Scope& /*scope*/) const {
  if (declared_later(model.program, name.text, true)) {
    throw UserError(name.span, fmt::format("`{}` is used before it is declared; a function cannot "
                                           "call itself or a later one",
                                           name.text));
  }
  std::vector<std::string> known = builtin_names();
  for (const auto& entry : functions_) known.push_back(entry.first);
  throw UserError(name.span,
                  fmt::format("unknown function `{}`{}", name.text, suggestion(name.text, known)));
}

void Lowering::spend(size_t terms, Span where) {
  spent += terms;
  if (spent <= limits::inlined_terms) return;
  throw UserError(where, fmt::format("with its functions written out, the program is over the "
                                     "limit of {} terms",
                                     limits::inlined_terms));
}

Value Lowering::lower(const Expr& expr, const Scope& scope) {
  struct Level {
    size_t& depth;
    ~Level() { --depth; }
  } const level{++depth_};
  if (depth_ > 2 * limits::nesting) {
    throw UserError(expr.span, fmt::format("with its functions written out, this is nested past "
                                           "the limit of {} levels",
                                           2 * limits::nesting));
  }
  Value value = dispatch(expr, scope);
  spend(1 + value.size, expr.span);
  value.span = expr.span;
  if (scope.statement && value.kind <= Value::Kind::Condition) {
    mentions.emplace_back(value.kind == Value::Kind::Number ? value.node : value.truth().p,
                          expr.span);
  }
  return value;
}

Value Lowering::dispatch(const Expr& expr, const Scope& scope) {
  switch (expr.kind) {
    case Expr::Kind::Number:
      return number_value(constant(expr.number).id, unit(expr.unit), expr.unit.text.empty());
    case Expr::Kind::Text: return {.kind = Value::Kind::Text, .text = expr.text};
    case Expr::Kind::Name: return name(expr, scope);
    case Expr::Kind::Call: return call(expr, scope);
    case Expr::Kind::Field: return field_of(lower(expr.args[0], scope), expr);
    case Expr::Kind::Fit: return fit_hole(expr, scope);
    case Expr::Kind::Search: return search_hole(expr, scope);
    case Expr::Kind::Binder: break;
  }
  throw UserError(expr.span, "`in` belongs first in `least`, `greatest` or `nearest`");
}

Value Lowering::name(const Expr& expr, const Scope& scope) {
  if (expr.text == "true" || expr.text == "false") {
    return condition_value(truth_of(constant(expr.text == "true" ? 1 : 0)));
  }
  if (const auto local = scope.locals.find(expr.text); local != scope.locals.end()) {
    return local->second;
  }
  const auto* declared = find_value(expr.text, scope);
  const bool means_clock = expr.text == "dt" && model.clock && (declared == nullptr || !scope.own);
  if (means_clock) return elapsed(expr.span);
  if (declared == nullptr) unknown_value(expr, scope);
  return declared->what;
}

Value Lowering::call(const Expr& expr, const Scope& scope) {
  const auto* function = find_function(expr.text, scope);
  const Builtin* builtin = find_builtin(expr.text);
  if (function == nullptr && builtin == nullptr) unknown_function({expr.text, expr.span}, scope);
  const size_t least = function != nullptr ? function->what.items.size() : builtin->least_arguments;
  const size_t most = function != nullptr ? least : builtin->most_arguments;
  check_argument_count(expr, least, most);
  if (function != nullptr) return inline_function(*function, expr, scope);
  return builtin->lower(Call{*this, expr, scope});
}

Value Lowering::inline_function(const Declared<Statement>& function, const Expr& expr,
                                const Scope& scope) {
  Scope inner{.horizon = function.order, .own = function.own, .in_function = true};
  for (size_t i = 0; i < expr.args.size(); ++i) {
    const Item& parameter = function.what.items[i];
    Value argument = lower(expr.args[i], scope);
    if (!parameter.unit.text.empty()) {
      const Unit wanted = unit(parameter.unit);
      const auto hole = argument.parameter;
      argument = number_value(in_unit(number(argument), wanted).id, wanted);
      argument.parameter = hole;
    }
    inner.locals[parameter.name.text] = std::move(argument);
  }
  try {
    return lower(function.what.head.values[0], inner);
  } catch (const UserError& error) {
    if (scope.in_function) throw;
    // The fault is as likely in the call as in the function, so show both.
    throw UserError(
        expr.span, fmt::format("in this call of `{}`:\n{}\ncalled here:", expr.text, error.what()));
  }
}

size_t Lowering::add_parameter(HoleKey key) {
  const auto [place, fresh] = parameters_.try_emplace(key, model.parameters.size());
  if (fresh) model.parameters.push_back({.key = key});
  if (!key.implied_soft) filled_holes.insert(key.offset);
  return place->second;
}

Value Lowering::fit_hole(const Expr& expr, const Scope& scope) {
  const size_t index = add_parameter({offset_of(expr.span, expr.span.begin), scope.copy});
  Value value =
      number_value(model.graph.leaf(Op::Param, index), unit(expr.unit), expr.unit.text.empty());
  value.parameter = index;
  model.parameters[index].unit = expr.unit.text;
  if (!expr.args.empty()) {
    const Value start = number(lower(expr.args[0], scope));
    if (value.bare && !start.bare) {
      value.unit = start.unit;
      value.bare = false;
      model.parameters[index].unit = start.unit.text();
    }
    const auto known = model.graph.constant_value(in_unit(start, value.unit).id);
    if (!known || !std::isfinite(*known)) throw UserError(start.span, "a start must be a number");
    model.parameters[index].start = known;
  }
  return value;
}

size_t Lowering::add_site(const Expr& hole, const Scope& scope) {
  const HoleKey key{offset_of(hole.span, hole.span.begin), scope.copy};
  const auto site =
      static_cast<size_t>(std::ranges::find(model.sites, key, &Site::key) - model.sites.begin());
  if (site < model.sites.size()) return site;
  const size_t parameter = add_parameter(key);
  model.sites.push_back({.key = key,
                         .span = hole.span,
                         .parameter = parameter,
                         .truth = truth_of(term(model.graph.leaf(Op::Param, parameter))),
                         .in_declaration = !scope.statement});
  if (hole.args.empty()) return site;
  if (const Expr* inner = first_hole(hole.args[0]); inner != nullptr && inner->kind == hole.kind) {
    throw UserError(inner->span, "a `??` cannot start from another");
  }
  model.sites[site].start = hole.args[0];
  return site;
}

Value Lowering::search_hole(const Expr& expr, const Scope& scope) {
  const size_t site = add_site(expr, scope);
  const size_t parameter = model.sites[site].parameter;
  const Term stand_in = term(model.graph.leaf(Op::Param, parameter));
  Value open{.kind = Value::Kind::Open,
             .span = expr.span,
             .node = stand_in.id,
             .bare = true,
             .wild = true,
             .parameter = parameter};
  open.skeleton = {Skeleton::Kind::Site, truth_of(stand_in), site};
  if (expr.args.empty()) return open;

  const Value start = lower(expr.args[0], scope);
  const bool is_condition = start.kind == Value::Kind::Condition;
  model.sites[site].start_node = is_condition ? start.truth().p : number(start).node;
  return is_condition ? condition(open) : number(open);
}

void Lowering::settle(const Value& open, Site::Kind kind) {
  const size_t site = open.skeleton.site;
  if (settled_sites_.try_emplace(site, kind).first->second != kind) {
    throw UserError(open.span, "this `??` is used both as a number and as a condition");
  }
  if (kind == Site::Kind::Number) model.sites[site].kind = kind;
}

}  // namespace pilot
