// Comparisons, connectives and chance.
#include <algorithm>

#include "lang/check/builtins.hpp"

namespace pilot {
namespace {

using Role = Parameter::Role;

std::vector<size_t> parameters_in(const Graph& graph, NodeId a, NodeId b) {
  std::vector<size_t> found;
  for (const NodeId id : graph.needed(std::array{a, b})) {
    if (graph[id].op == Op::Param) found.push_back(graph[id].index());
  }
  return found;
}

Term text_code(const Call& call, const Value& column, const Value& text) {
  if (!column.column || (call.expr.text != "==" && call.expr.text != "!=")) {
    throw UserError(text.span, "text can only be compared with a column, by `==` or `!=`");
  }
  return call.lowering.constant(call.lowering.text_code(*column.column, text.text));
}

Term decided(std::string_view sign, Term a, Term b) {
  if (sign == "==") return a(Op::Equal, b);
  if (sign == "!=") return a(Op::NotEqual, b);
  if (sign.starts_with('>')) std::swap(a, b);
  return sign.size() == 1 ? a < b : a <= b;
}

Truth softened(std::string_view sign, Term a, Term b, Term width) {
  return soft_truth((sign.starts_with('>') ? a - b : b - a) / width);
}

// `?? > ?` leaves all but the direction open, so the search can treat it as one predicate.
std::optional<Value> open_comparison(const Call& call) {
  const auto& args = call.expr.args;
  const size_t side = args[0].kind == Expr::Kind::Search ? 0 : 1;
  const auto plain = [](const Expr& hole, Expr::Kind kind) {
    return hole.kind == kind && hole.args.empty() && hole.unit.text.empty();
  };
  const HoleKey key{offset_of(args[side].span, args[side].span.begin), call.scope.copy};
  if (args.size() > 2 || !plain(args[side], Expr::Kind::Search) ||
      !plain(args[1 - side], Expr::Kind::Fit) || call.lowering.certain_holes.contains(key)) {
    return std::nullopt;
  }
  Value value = call.lowering.condition(call.any(side));
  Site& site = call.lowering.model.sites[value.skeleton.site];
  site.kind =
      call.expr.text.starts_with('>') == (side == 0) ? Site::Kind::Above : Site::Kind::Below;
  site.span = call.expr.span;
  call.lowering.filled_holes.insert(offset_of(site.span, args[1 - side].span.begin));
  return value;
}

Value recorded(const Call& call, Value result, Comparison comparison) {
  comparison.expr = call.expr;
  comparison.truth = result.truth();
  result.comparisons = {call.lowering.comparisons.size()};
  result.size = 1;
  call.lowering.comparisons.push_back(std::move(comparison));
  return result;
}

Value compare_numbers(const Call& call, std::vector<Value> values, bool equality) {
  Lowering& lowering = call.lowering;
  const std::string& sign = call.expr.text;
  const Value threshold = values[1];
  const Unit unit = lowering.unify(values).unit;
  const bool has_own_unit = threshold.kind == Value::Kind::Number && !threshold.bare &&
                            lowering.model.graph.constant_value(threshold.node);
  const Unit shown = has_own_unit ? threshold.unit : unit;
  const Term a = call.term(values[0]);
  const Term b = call.term(values[1]);
  lowering.cast(values[0], Role::Threshold, b.id);
  lowering.cast(values[1], Role::Threshold, a.id);
  const NodeId measured = values[0].parameter ? b.id : a.id;

  const Span right = call.expr.args[1].span;
  const HoleKey implied{offset_of(right, right.end), call.scope.copy, true};
  std::vector<size_t> holes;
  if (!lowering.model.parameters.empty()) holes = parameters_in(lowering.model.graph, a.id, b.id);
  if (equality && !holes.empty())
    throw UserError(call.expr.span, "`==` and `!=` cannot hold a hole");

  const bool written_soft = values.size() > 2;
  if (!written_soft && (holes.empty() || lowering.certain_holes.contains(implied))) {
    for (const size_t hole : holes) lowering.model.parameters[hole].certain = true;
    return recorded(call, condition_value(truth_of(decided(sign, a, b))),
                    {.left = a.id, .right = b.id, .unit = unit, .shown = shown});
  }
  if (!written_soft) {
    const size_t index = lowering.add_parameter(implied);
    values.push_back(
        {.node = lowering.model.graph.leaf(Op::Param, index), .bare = true, .parameter = index});
    lowering.in_unit(values[2], unit);
  }
  lowering.cast(values[2], Role::Softness, measured);
  Term width = call.term(values[2]);
  width = lowering.require(width, 0 < width, values[2].span, "`soft` must be above 0");
  Value result = condition_value(softened(sign, a, b, width), !written_soft);
  if (!written_soft) result.softened_by = {implied};
  return recorded(call, std::move(result),
                  {.left = a.id, .right = b.id, .soft = width.id, .unit = unit, .shown = shown});
}

bool is_given(const Value& value) { return value.skeleton.kind == Skeleton::Kind::Given; }

}  // namespace

Value compare(const Call& call) {
  const bool equality = call.expr.text == "==" || call.expr.text == "!=";
  if (equality && call.size() > 2) {
    throw UserError(call.expr.args[2].span, "`==` and `!=` cannot be soft");
  }
  if (auto open = equality ? std::nullopt : open_comparison(call)) return std::move(*open);

  std::vector<Value> values;
  for (size_t i = 0; i < call.size(); ++i) values.push_back(call.any(i));
  if (values[0].kind == Value::Kind::Text) std::swap(values[0], values[1]);
  if (values[1].kind != Value::Kind::Text)
    return compare_numbers(call, std::move(values), equality);
  const Term cell = call.term(values[0]);
  const Term code = text_code(call, values[0], values[1]);
  return recorded(call, condition_value(truth_of(decided(call.expr.text, cell, code))),
                  {.left = cell.id, .right = code.id});
}

// It counts as one comparison, however many levels it lists.
Value among(const Call& call) {
  std::vector<Comparison>& comparisons = call.lowering.comparisons;
  Comparison first;
  Term any = call.lowering.constant(0);
  for (size_t i = 1; i < call.size(); ++i) {
    Expr test = call_expr("==", {call.expr.args[0], call.expr.args[i]});
    test.span = call.expr.span;
    const Term equal = call.lowering.term(compare({call.lowering, test, call.scope}).truth().p);
    any = i == 1 ? equal : any(Op::Max, equal);
    if (i == 1) first = comparisons.back();
    comparisons.pop_back();
  }
  return recorded(call, condition_value(truth_of(any)), std::move(first));
}

Value connect(const Call& call) {
  Value a = call.lowering.condition(call.any(0));
  Value b = call.lowering.condition(call.any(1));
  const bool both = call.expr.text == "and";
  const Truth truth =
      (both ? conjunction : disjunction)(call.lowering.model.graph, a.truth(), b.truth());
  if (!is_given(a) || !is_given(b)) {
    a.skeleton = {.kind = both ? Skeleton::Kind::And : Skeleton::Kind::Or,
                  .parts = {a.skeleton, b.skeleton}};
  }
  a.skeleton.given = truth;
  a.certain = a.certain && b.certain;
  a.include(b);
  a.softened_by.insert(a.softened_by.end(), b.softened_by.begin(), b.softened_by.end());
  call.lowering.spend(a.softened_by.size(), call.expr.span);
  return a;
}

Value negate(const Call& call) {
  Value value = call.lowering.condition(call.any(0));
  const Truth truth = negation(value.truth());
  if (value.skeleton.kind == Skeleton::Kind::Not) {
    value.skeleton = Skeleton(value.skeleton.parts[0]);
  } else if (!is_given(value)) {
    value.skeleton = {.kind = Skeleton::Kind::Not, .parts = {value.skeleton}};
  }
  value.skeleton.given = truth;
  return value;
}

Value chance(const Call& call) {
  const Value value = call.number(0);
  const Term p = call.lowering.in_unit(value, {});
  if (p.id == value.node) call.lowering.cast(value, Role::Probability);
  const Term valid = (0 <= p) * (p <= 1);
  call.lowering.require(p, valid, value.span, "a chance must lie between 0 and 1");
  Value result = condition_value(truth_of(valid.pick(p, 0.0)), false);
  result.include(value);
  return result;
}

Value is_missing(const Call& call) {
  Value value = call.any(0);
  if (value.kind == Value::Kind::Object) value = Value(value.fields->at("index"));
  if (!value.column) value = call.lowering.number(std::move(value));
  Value result = condition_value(truth_of(call.term(value)(Op::IsMissing)));
  result.size = 1;
  return result;
}

}  // namespace pilot
