// Actions, columns, names, functions and objects.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lang/check/builtins.hpp"
#include "lang/check/statements.hpp"
#include "lang/syntax/limits.hpp"

namespace pilot {
namespace {

using Role = Column::Role;

void refuse_repeated_names(const std::vector<Item>& items) {
  std::set<std::string> seen;
  for (const Item& item : items) {
    if (!seen.insert(item.name.text).second) {
      throw UserError(item.name.span, fmt::format("`{}` stands twice", item.name.text));
    }
  }
}

void only_once(bool already, const Statement& statement) {
  if (already) throw UserError(statement.span, "a program has only one such statement");
}

void read_codes(const std::vector<Expr>& codes, std::vector<double>& numbers,
                std::vector<std::string>& texts) {
  for (const Expr& code : codes) {
    if (!(code.args.empty() ? code : code.args[0]).unit.text.empty()) {
      throw UserError(code.span, "a code is written as in the file, without a unit");
    }
    if (const auto number = literal_value(code)) {
      numbers.push_back(*number);
    } else {
      texts.push_back(code.text);
    }
  }
}

void declare_actions(Model& model, const Statement& statement) {
  only_once(!model.actions.empty(), statement);
  if (statement.items.size() > limits::actions) {
    throw UserError(statement.items[limits::actions].name.span,
                    fmt::format("over the limit of {} actions", limits::actions));
  }
  refuse_repeated_names(statement.items);
  std::vector<Expr> taken;
  for (const Item& item : statement.items) {
    Action& action = model.actions.emplace_back(Action{item.name.text});
    read_codes(item.values, action.number_codes, action.text_codes);
    for (const Expr& code : item.values) {
      if (std::ranges::count(taken, code) > 0) throw UserError(code.span, "this code stands twice");
      taken.push_back(code);
    }
  }
}

Column column_of(const Item& item, Role role, Unit unit = {}) {
  const Word& header = item.column ? *item.column : item.name;
  Column column{role, item.name.text, header.text, std::move(unit)};
  std::string& text = column.header;
  text.erase(text.find_last_not_of(" \t") + 1).erase(0, text.find_first_not_of(" \t"));
  column.span = header.span;
  read_codes(item.missing, column.missing_numbers, column.missing_texts);
  return column;
}

Value add_column(Lowering& lowering, Column column) {
  const size_t index = lowering.model.columns.size();
  const Term cell = lowering.term(lowering.model.graph.leaf(Op::Column, index));
  Term clean = cell;
  for (const double code : column.missing_numbers)
    clean = cell(Op::Equal, code).pick(missing_value, clean);
  Value value = number_value(clean.id, column.unit);
  value.column = index;
  lowering.model.columns.push_back(std::move(column));
  return value;
}

void publish(Model& model, const std::string& name, const Value& value, bool own) {
  if (value.kind == Value::Kind::Object) {
    for (const auto& [field, part] : *value.fields) publish(model, name + "." + field, part, false);
  } else if (value.kind <= Value::Kind::Condition) {
    const bool condition = value.kind == Value::Kind::Condition;
    model.values.push_back(
        {name, condition ? value.truth().p : value.node, value.unit, condition, own});
  }
}

void define(Lowering& lowering, const Word& name, const Value& value, const Scope& scope) {
  lowering.declare(name, value, scope);
  publish(lowering.model, name.text, value, scope.own);
}

void declare_input(Lowering& lowering, const Item& item, const Scope& scope) {
  Column column = column_of(item, Role::Input, lowering.unit(item.unit));
  column.read = column.spare = scope.own;
  column.has_levels = !item.levels.empty();
  std::vector<std::string> texts;
  read_codes(item.levels, column.codes, texts);
  if (!texts.empty() && !column.codes.empty())
    throw UserError(item.levels[0].span, "levels are all numbers, or all texts");
  const Value value = add_column(lowering, std::move(column));
  for (const std::string& text : texts) lowering.text_code(*value.column, text);
  define(lowering, item.name, value, scope);
}

void declare_output(Lowering& lowering, const Item& item, const Scope& scope) {
  Model& model = lowering.model;
  Value value;
  if (item.values.empty()) {
    value = add_column(lowering, column_of(item, Role::Output, lowering.unit(item.unit)));
  } else {
    value = lowering.number(lowering.lower(item.values[0], scope));
    lowering.refuse_dwell(value, "in an output");
    const Unit unit = item.unit.text.empty() ? value.unit : lowering.unit(item.unit);
    value = number_value(lowering.in_unit(value, unit).id, unit);
  }
  std::vector<size_t> sources;
  for (const NodeId id : model.graph.needed(std::array{value.node})) {
    const Node& node = model.graph[id];
    if (node.op == Op::Param) throw UserError(item.values[0].span, "an output cannot hold a hole");
    if (node.op == Op::Column) sources.push_back(node.index());
  }
  // The clock gives a rate away no more than its unit does, but it is all of a waiting time.
  for (const size_t source : sources) {
    if (source != model.clock || sources.size() == 1) model.columns[source].secret = true;
  }
  const NodeId marked =
      model.graph.add({Op::Output, {value.node}, static_cast<double>(model.outputs.size())});
  model.outputs.push_back({item.name.text, value.unit, marked, value.column});
  define(lowering, item.name, {.node = marked, .unit = value.unit, .column = value.column}, scope);
}

// Each name gets a second node, which for an output marks it as the first does. What stands above
// keeps the first.
void declare_missing(Lowering& lowering, const Statement& statement, const Scope& scope) {
  Model& model = lowering.model;
  refuse_repeated_names(statement.items);
  const Value condition = lowering.condition(lowering.lower(statement.head.values[0], scope));
  lowering.refuse_dwell(condition, "in a `missing` statement");
  const Term lost = lowering.certain(condition);
  if (model.graph.depends_on(Op::Param)[lost.id])
    throw UserError(condition.span, "a `missing` statement cannot hold a hole");
  for (const Item& item : statement.items) {
    const auto* found = lowering.find_value(item.name.text, scope);
    const auto output = std::ranges::find_if(model.outputs, [&](const Output& other) {
      return found != nullptr && other.name == item.name.text && other.value == found->what.node;
    });
    const bool input =
        found != nullptr && std::ranges::any_of(model.columns, [&](const Column& c) {
          return c.role == Role::Input && c.name == item.name.text && found->what.column;
        });
    if (output == model.outputs.end() && !input) {
      throw UserError(
          item.name.span,
          fmt::format("`{}` is not an output or an input that is declared above", item.name.text));
    }
    Value value = found->what;
    const NodeId recorded = value.node;
    value.node = lost.pick(missing_value, lowering.term(recorded)).id;
    if (output != model.outputs.end()) {
      Node marked = model.graph[recorded];
      marked.args[0] = value.node;
      value.node = output->value = model.graph.add(marked);
    } else {
      for (NamedValue& named : model.values) {
        if (named.name == item.name.text && named.node == recorded) named.node = value.node;
      }
    }
    lowering.redeclare(item.name.text, {value, scope.horizon, found->own});
  }
}

// In the clock's unit.
double constant_time(Lowering& lowering, const Statement& statement, const Scope& scope) {
  const Model& model = lowering.model;
  const Value step = lowering.number(lowering.lower(statement.head.values[0], scope));
  const auto time =
      model.graph.constant_value(lowering.in_unit(step, model.columns[*model.clock].unit).id);
  if (!time || !(*time > 0) || std::isinf(*time))
    throw UserError(step.span, "the step must be a constant above 0");
  return *time;
}

void declare_step(Lowering& lowering, const Statement& statement, const Scope& scope) {
  Model& model = lowering.model;
  only_once(model.every.has_value(), statement);
  if (!model.clock) throw UserError(statement.span, "`every` needs a `time` statement before it");
  model.every = constant_time(lowering, statement, scope);
}

// A library's is only a default.
void declare_gaps(Lowering& lowering, const Statement& statement, const Scope& scope) {
  Model& model = lowering.model;
  const auto& own = model.program.statements;
  only_once(scope.own && std::ranges::count(own, Keyword::Gaps, &Statement::keyword) > 1,
            statement);
  if (!model.clock) throw UserError(statement.span, "`gaps` needs a `time` statement before it");
  model.gap = constant_time(lowering, statement, scope);
}

void declare_clock(Lowering& lowering, const Statement& statement, const Scope& scope) {
  const Item& head = statement.head;
  only_once(lowering.model.clock.has_value(), statement);
  const Unit second = lowering.unit({"s"});
  Column column =
      column_of(head, Role::Time, head.unit.text.empty() ? second : lowering.unit(head.unit));
  if (!column.unit.same_dimension(second) && head.unit.text != "tick") {
    throw UserError(head.unit.span, "the clock needs a unit of time, such as [s] or [ms]");
  }
  column.name = "time";
  lowering.model.clock = add_column(lowering, std::move(column)).column;
  if (!head.values.empty()) declare_step(lowering, statement, scope);
}

// Types wait for a call, but a misspelt name need not.
void check_names(const Lowering& lowering, const Expr& expr, Scope& scope) {
  if (expr.kind == Expr::Kind::Name && !is_reserved(expr.text) && expr.text != "dt" &&
      !scope.locals.contains(expr.text) && lowering.find_value(expr.text, scope) == nullptr) {
    lowering.unknown_value(expr, scope);
  }
  if (expr.kind == Expr::Kind::Call && find_builtin(expr.text) == nullptr &&
      lowering.find_function(expr.text, scope) == nullptr) {
    lowering.unknown_function({expr.text, expr.span}, scope);
  }
  if (expr.kind == Expr::Kind::Binder) scope.locals[expr.text];
  for (const Expr& arg : expr.args) check_names(lowering, arg, scope);
}

void declare_function(Lowering& lowering, const Statement& statement, const Scope& scope) {
  refuse_repeated_names(statement.items);
  Scope inner = scope;
  for (const Item& parameter : statement.items) {
    lowering.unit(parameter.unit);
    inner.locals[parameter.name.text];
  }
  check_names(lowering, statement.head.values[0], inner);
  lowering.declare(statement, scope);
}

void declare_objects(Lowering& lowering, const Statement& statement, const Scope& scope) {
  refuse_repeated_names(statement.items);
  for (const Item& field : statement.items) {
    lowering.unit(field.unit);
    if (field.name.text == "index") {
      throw UserError(field.name.span, "every object has `index` already: its place, from 1");
    }
  }
  const std::string key = fmt::format("{}@{}", statement.head.name.text, scope.horizon);
  lowering.object_sets[key].fields = statement.items;
  lowering.declare(statement.head.name, {.kind = Value::Kind::Objects, .text = key}, scope);
}

// A field is what the member says, else what its set says, else missing.
Value member_field(Lowering& lowering, const Item& member, const Item& general, const Item* special,
                   const Scope& scope) {
  const Unit unit = lowering.unit(general.unit);
  Item field = special != nullptr ? *special : general;
  if (!field.values.empty()) {
    const Value value = lowering.number(lowering.lower(field.values[0], scope));
    return number_value(lowering.in_unit(value, unit).id, unit);
  }
  if (!field.column) field.column = general.column;
  if (field.missing.empty()) field.missing = general.missing;
  const size_t slot = field.column ? field.column->text.find("{}") : 0;
  if (!field.column || (slot != std::string::npos && !member.column)) {
    return number_value(lowering.constant(missing_value).id, unit);
  }
  if (slot != std::string::npos) field.column->text.replace(slot, 2, member.column->text);
  field.name.text = member.name.text + "." + field.name.text;
  Column column =
      column_of(field, Role::Input, field.unit.text.empty() ? unit : lowering.unit(field.unit));
  column.read = false;
  Value value = add_column(lowering, std::move(column));
  value.span = field.name.span;
  return number_value(lowering.in_unit(value, unit).id, unit);
}

void declare_member(Lowering& lowering, const Statement& statement, const Scope& scope) {
  Expr set_name = name_expr(statement.set.text);
  set_name.span = statement.set.span;
  const Value named = lowering.lower(set_name, scope);
  if (named.kind != Value::Kind::Objects)
    throw UserError(named.span, "this is no set of `objects`");
  Lowering::ObjectSet& set = lowering.object_sets.at(named.text);
  refuse_repeated_names(statement.items);
  lowering.spend(set.fields.size(), statement.span);

  Value::Fields fields;
  for (const Item& general : set.fields) {
    const auto special = std::ranges::find(statement.items, general.name, &Item::name);
    fields[general.name.text] =
        member_field(lowering, statement.head, general,
                     special == statement.items.end() ? nullptr : &*special, scope);
  }
  Value member{.kind = Value::Kind::Object, .fields = std::make_shared<Value::Fields>(fields)};
  for (const Item& item : statement.items)
    field_of(member, {.text = item.name.text, .span = item.name.span});
  fields["index"] = number_value(lowering.constant(static_cast<double>(set.members.size() + 1)).id);
  member.fields = std::make_shared<Value::Fields>(std::move(fields));
  set.members.push_back(member);
  define(lowering, statement.head.name, member, scope);
}

}  // namespace

void lower_declaration(Lowering& lowering, const Statement& statement, const Scope& scope) {
  Model& model = lowering.model;
  const Item& head = statement.head;
  switch (statement.keyword) {
    case Keyword::Actions: declare_actions(model, statement); break;
    case Keyword::Label:
      only_once(model.label.has_value(), statement);
      model.label = column_of(head, Role::Label);
      break;
    case Keyword::Episode:
      only_once(!model.episode.empty(), statement);
      for (const Item& item : statement.items)
        model.episode.push_back(column_of(item, Role::Episode));
      break;
    case Keyword::Group:
      only_once(model.group.has_value(), statement);
      model.group = column_of(head, Role::Group);
      break;
    case Keyword::Time: declare_clock(lowering, statement, scope); break;
    case Keyword::Every: declare_step(lowering, statement, scope); break;
    case Keyword::Gaps: declare_gaps(lowering, statement, scope); break;
    case Keyword::Input: declare_input(lowering, head, scope); break;
    case Keyword::Output: declare_output(lowering, head, scope); break;
    case Keyword::Let:
      define(lowering, head.name, lowering.lower(head.values[0], scope), scope);
      break;
    case Keyword::Fn: declare_function(lowering, statement, scope); break;
    case Keyword::Unit:
      for (const Item& item : statement.items) lowering.dimensions.insert(item.name.text);
      break;
    case Keyword::Objects: declare_objects(lowering, statement, scope); break;
    case Keyword::Member: declare_member(lowering, statement, scope); break;
    case Keyword::Missing: declare_missing(lowering, statement, scope); break;
    case Keyword::None:
    case Keyword::Use:
    case Keyword::Start:
    case Keyword::Observe:
    case Keyword::Features:
    case Keyword::Functions:
    case Keyword::Rule: break;
  }
}

}  // namespace pilot
