// The rules on kinds and units.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lang/check/lowering.hpp"

namespace pilot {
namespace {

[[noreturn]] void wrong_kind(const Value& value, std::string_view wanted) {
  constexpr std::array found{"a number",  "a condition",      "text",
                             "an object", "a set of objects", "`??`"};
  constexpr std::array hints{"; compare it with something",
                             "; `if c then 1 else 0` makes a number of it",
                             ", which only `==` and `!=` take, beside a column",
                             "; name one of its fields, as in `car.x`",
                             "; choose one with `least`, `greatest` or `nearest`",
                             ""};
  const auto kind = static_cast<size_t>(value.kind);
  throw UserError(value.span,
                  fmt::format("expected {}, but this is {}{}", wanted, found[kind], hints[kind]));
}

bool is_time(const Unit& unit) { return unit.same_dimension(Unit::parse("s", {})); }

}  // namespace

std::string describe(const Unit& unit) {
  return unit.text().empty() ? "a dimensionless value" : "[" + unit.text() + "]";
}

Unit Lowering::unit(const Word& written) {
  if (written.text.empty()) return {};
  Unit parsed = Unit::parse(written.text, written.span, dimensions);
  if (std::ranges::count(written_units_, parsed) == 0) written_units_.push_back(parsed);
  return parsed;
}

Value Lowering::number(Value value) {
  if (value.kind == Value::Kind::Open) {
    settle(value, Site::Kind::Number);
    value.kind = Value::Kind::Number;
  }
  if (value.kind != Value::Kind::Number) wrong_kind(value, "a number");
  if (value.column) numeric_columns.emplace(*value.column, value.span);
  return value;
}

Value Lowering::condition(Value value) {
  if (value.kind == Value::Kind::Open) {
    settle(value, Site::Kind::Condition);
    Site& site = model.sites[value.skeleton.site];
    if (certain_holes.contains(site.key)) {
      site.kind = Site::Kind::Certain;
      return condition_value(truth_of(0.5 < term(value.node)));
    }
    cast(value, Parameter::Role::Probability);
    return {.kind = Value::Kind::Condition,
            .span = value.span,
            .skeleton = value.skeleton,
            .softened_by = {site.key}};
  }
  if (value.kind != Value::Kind::Condition) wrong_kind(value, "a condition");
  return value;
}

Term Lowering::certain(Value value) {
  const Span where = value.span;
  value = condition(std::move(value));
  if (!value.certain) {
    throw UserError(where, "this condition must be certain, so it cannot hold `soft` or `chance`");
  }
  certain_holes.insert(value.softened_by.begin(), value.softened_by.end());
  return term(value.truth().p);
}

double Lowering::whole_constant(const Value& value, std::string_view what, double least,
                                double most) {
  const NodeId node = in_unit(number(value), {}).id;
  const auto known = model.graph.constant_value(node);
  if (!known && model.graph.depends_on(Op::Param)[node]) {
    throw UserError(value.span, fmt::format("{} cannot be a hole", what));
  }
  if (!known || *known != std::floor(*known) || *known < least || *known > most) {
    throw UserError(value.span, fmt::format("{} must be a constant whole number from {} to the "
                                            "limit of {}",
                                            what, least, most));
  }
  return *known;
}

Term Lowering::in_unit(const Value& value, const Unit& unit) {
  if (value.age && is_time(unit)) return in_unit(duration(value), unit);
  const Term x = term(value.node);
  if (value.bare) {
    if (!value.wild && !unit.is_si() && model.graph.constant_value(x.id) != 0) {
      bare_uses_.push_back({unit, value.span, value.parameter});
    }
    return x;
  }
  if (!value.unit.same_dimension(unit)) {
    throw UserError(value.span,
                    fmt::format("the units do not match: this is {}, where {} is needed",
                                describe(value.unit), describe(unit)));
  }
  if (value.unit == unit) return x;
  // 1000 and 3.6 are nearer to doubles than their reciprocals are.
  const double factor = value.unit.in(unit);
  return factor > 1 ? x * factor : x / unit.in(value.unit);
}

Value Lowering::unify(std::span<Value> values) {
  for (Value& value : values) value = number(std::move(value));
  auto leader = std::ranges::find(values, false, &Value::bare);
  if (leader != values.end() && leader->age) {
    const auto time = std::ranges::find_if(values, is_time, &Value::unit);
    if (time != values.end()) leader = time;
  }
  if (leader == values.end()) {
    return {.bare = true, .wild = std::ranges::any_of(values, &Value::wild)};
  }
  Value result{.unit = leader->unit};
  for (Value& value : values) value.node = in_unit(value, result.unit).id;
  return result;
}

void Lowering::cast(const Value& value, Parameter::Role role, std::optional<NodeId> anchor) {
  if (!value.parameter) return;
  Parameter& parameter = model.parameters[*value.parameter];
  if (role <= parameter.role) return;  // the later roles are the narrower ones
  // A hole in another unit has been multiplied or divided, so the anchor is taken the other way.
  for (Node node = model.graph[value.node]; node.op != Op::Param;) {
    if (role >= Parameter::Role::Shape || (node.op != Op::Mul && node.op != Op::Div)) return;
    const size_t factor = model.graph.constant_value(node.args[0]) ? 0 : 1;
    if (anchor)
      anchor =
          model.graph.apply(node.op == Op::Mul ? Op::Div : Op::Mul, *anchor, node.args[factor]);
    node = model.graph[node.args[1 - factor]];
  }
  parameter.role = role;
  parameter.anchor = anchor;
  const double start = parameter.start.value_or(0.5);
  if (role == Parameter::Role::Probability && (start < 0 || start > 1)) {
    throw UserError(value.span, "a probability must start between 0 and 1");
  }
  if (is_positive(role) && start <= 0) throw UserError(value.span, "this must start above 0");
}

double Lowering::text_code(size_t column, const std::string& text) {
  auto& texts = known_texts[model.columns[column].name];
  if (std::ranges::count(texts, text) == 0) texts.push_back(text);
  if (model.columns[column].texts.size() != texts.size()) model.columns[column].texts = texts;
  return static_cast<double>(std::ranges::find(texts, text) - texts.begin());
}

Term Lowering::require(Term value, Term valid, Span where, std::string_view demand) {
  if (model.graph.constant_value(valid.id) == 0) throw UserError(where, demand);
  return valid.pick(value, missing_value);
}

void Lowering::check_bare_numbers() {
  for (const auto& [wanted, span, parameter] : bare_uses_) {
    if (std::ranges::count(written_units_, wanted) > 0) continue;
    if (!parameter) {
      throw UserError(span, fmt::format("this number would be in [{}], which may not be what you "
                                        "mean; give it a unit",
                                        wanted.text()));
    }
    model.parameters[*parameter].unit = wanted.text();
  }
  bare_uses_.clear();
}

}  // namespace pilot
