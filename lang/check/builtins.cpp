#include "lang/check/builtins.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "lang/syntax/limits.hpp"

namespace pilot {
namespace {

using Role = Parameter::Role;

Unit radians() { return Unit::parse("rad", {}); }

// A new number with the unit of `like`.
Value typed(Term term, const Value& like) {
  return {.node = term.id, .unit = like.unit, .bare = like.bare, .wild = like.wild};
}

struct Unified {
  std::vector<Term> terms;
  Value type;
};

Unified unified(Lowering& lowering, std::vector<Value> values, Role role = Role::Threshold) {
  Unified result{.type = lowering.unify(values)};
  for (const Value& value : values) result.terms.push_back(lowering.term(value.node));
  const auto known = std::ranges::find_if(values, [](const Value& v) { return !v.parameter; });
  for (const Value& value : values) {
    lowering.cast(value, role, known == values.end() ? std::nullopt : std::optional(known->node));
  }
  return result;
}

Unified arguments(const Call& call, size_t first = 0, Role role = Role::Threshold) {
  std::vector<Value> values;
  for (size_t i = first; i < call.size(); ++i) values.push_back(call.any(i));
  return unified(call.lowering, std::move(values), role);
}

template <Op Primitive>
Value keeps_unit(const Call& call) {
  constexpr bool bounds = Primitive == Op::Min || Primitive == Op::Max;
  const auto [terms, type] = arguments(call, 0, bounds ? Role::Threshold : Role::Offset);
  Term result = arity(Primitive) == 1 ? terms[0](Primitive) : terms[0];
  for (size_t i = 1; i < terms.size(); ++i) result = result(Primitive, terms[i]);
  return typed(result, type);
}

Value minus(const Call& call) {
  return call.size() == 1 ? keeps_unit<Op::Neg>(call) : keeps_unit<Op::Sub>(call);
}

// Where all dimensions cancel, so does the scale.
Value cancelled(Lowering& lowering, Value value) {
  if (value.wild) return {.node = value.node, .bare = true, .wild = true};
  if (value.bare || !value.unit.dimensionless()) return value;
  return number_value(lowering.in_unit(value, {}).id);
}

template <Op Primitive>
Value product(const Call& call) {
  const Value a = call.number(0);
  const Value b = call.number(1);
  Value result{.node = call.term(a)(Primitive, call.term(b)).id,
               .unit = a.unit * b.unit.power(Primitive == Op::Mul ? 1 : -1),
               .bare = a.bare && b.bare,
               .wild = a.wild || b.wild};
  const bool only_scaled = !result.wild && (b.bare || (a.bare && Primitive == Op::Mul));
  if (!only_scaled) result = cancelled(call.lowering, std::move(result));
  result.include(a);
  result.include(b);
  return result;
}

Value power(const Call& call) {
  Value base = call.number(0);
  const double exponent =
      call.lowering.whole_constant(call.any(1), "an exponent", -limits::exponent, limits::exponent);
  const Term x = call.term(base);
  Term result = exponent == 0 ? x(Op::IsMissing).pick(x, 1.0) : x;
  for (int i = 1; i < std::abs(exponent); ++i) result = result * x;
  base.unit = base.unit.power(exponent);
  return cancelled(call.lowering, typed(exponent < 0 ? 1 / result : result, base));
}

Value square_root(const Call& call) {
  Value x = cancelled(call.lowering, call.number(0));
  x.unit = x.unit.power(0.5);
  return typed(call.term(x)(Op::Sqrt), x);
}

template <Op Primitive, bool TakesAngle>
Value transcendental(const Call& call) {
  const Value x = call.number(0);
  const Term result = call.lowering.in_unit(x, TakesAngle ? radians() : Unit())(Primitive);
  if (Primitive == Op::Atan) return number_value(result.id, radians());
  return number_value(result.id, {}, x.bare);
}

Value direction(const Call& call) {
  const std::vector<Term> terms = arguments(call).terms;
  return number_value(terms[0](Op::Atan2, terms[1]).id, radians());
}

Value clamp(const Call& call) {
  const auto [terms, type] = arguments(call);
  return typed(terms[0](Op::Max, terms[1])(Op::Min, terms[2]), type);
}

Value coalesce(const Call& call) {
  const auto [terms, type] = arguments(call);
  Term result = terms[0];
  for (size_t i = 1; i < terms.size(); ++i) result = result(Op::IsMissing).pick(terms[i], result);
  return typed(result, type);
}

Value choice(const Call& call) {
  const Term condition = call.lowering.certain(call.any(0));
  const auto [terms, type] = arguments(call, 1);
  return typed(condition.pick(terms[0], terms[1]), type);
}

size_t frames(const Call& call) { return call.lowering.frames(call.any(1)); }

// The first argument of a function over time.
Value remembered(const Call& call) {
  Value x = call.any(0);
  call.lowering.refuse_dwell(x, fmt::format("inside `{}`", call.expr.text));
  return x;
}

Value delayed(const Call& call, size_t delay) {
  // The past of an output gives nothing away.
  const size_t mentioned = call.lowering.mentions.size();
  Value x = remembered(call);
  call.lowering.mentions.resize(mentioned);
  if (!x.column) x = call.lowering.number(std::move(x));
  Value past = typed(call.lowering.term(call.lowering.model.graph.over(Op::Lag, x.node, delay)), x);
  past.column = x.column;
  past.span = x.span;
  return past;
}

Value lag(const Call& call) { return delayed(call, frames(call)); }

Value prev(const Call& call) {
  Value past = delayed(call, 1);
  if (call.size() == 1) return past;
  const auto [terms, type] = unified(call.lowering, {past, call.any(1)});
  const Term first = call.lowering.term(call.lowering.model.graph.leaf(Op::First));
  return typed(first.pick(terms[1], terms[0]), type);
}

Value delta(const Call& call) {
  const Value x = call.lowering.number(remembered(call));
  return typed(call.term(x).change(), x);
}

template <Op Primitive>
Value window(const Call& call) {
  const Value x = call.lowering.number(remembered(call));
  return typed(call.lowering.term(call.lowering.model.graph.over(Primitive, x.node, frames(call))),
               x);
}

Value held(const Call& call) {
  const Term condition = call.lowering.certain(remembered(call));
  return number_value(call.lowering.model.graph.over(Op::Held, condition.id, 0));
}

Value stray_weight(const Call& call) {
  throw UserError(call.expr.span, "`=` gives a weight in `categorical`; write `==` to compare");
}

constexpr size_t many = 64;

constexpr auto builtins = std::to_array<Builtin>({
    {"+", 2, 2, keeps_unit<Op::Add>},
    {"-", 1, 2, minus},
    {"*", 2, 2, product<Op::Mul>},
    {"/", 2, 2, product<Op::Div>},
    {"^", 2, 2, power},
    {"<", 2, 3, compare},
    {"<=", 2, 3, compare},
    {">", 2, 3, compare},
    {">=", 2, 3, compare},
    {"==", 2, 3, compare},
    {"!=", 2, 3, compare},
    {"(in)", 2, SIZE_MAX, among},
    {"=", 2, 2, stray_weight},
    {"and", 2, 2, connect},
    {"or", 2, 2, connect},
    {"not", 1, 1, negate},
    {"if", 3, 3, choice},
    {"chance", 1, 1, chance},
    {"hazard", 1, 1, hazard},
    {"doubling", 2, 2, doubling},
    {"halving", 2, 2, halving},
    {"times", 2, 2, times},
    {"power", 2, 2, power_factor},
    {"missing", 1, 1, is_missing},
    {"abs", 1, 1, keeps_unit<Op::Abs>},
    {"floor", 1, 1, keeps_unit<Op::Floor>},
    {"round", 1, 1, keeps_unit<Op::Round>},
    {"min", 2, many, keeps_unit<Op::Min>},
    {"max", 2, many, keeps_unit<Op::Max>},
    {"hypot", 2, many, keeps_unit<Op::Hypot>},
    {"clamp", 3, 3, clamp},
    {"coalesce", 2, many, coalesce},
    {"sqrt", 1, 1, square_root},
    {"exp", 1, 1, transcendental<Op::Exp, false>},
    {"log", 1, 1, transcendental<Op::Log, false>},
    {"atan", 1, 1, transcendental<Op::Atan, false>},
    {"sin", 1, 1, transcendental<Op::Sin, true>},
    {"cos", 1, 1, transcendental<Op::Cos, true>},
    {"tan", 1, 1, transcendental<Op::Tan, true>},
    {"atan2", 2, 2, direction},
    {"prev", 1, 2, prev},
    {"delta", 1, 1, delta},
    {"lag", 2, 2, lag},
    {"mean", 2, 2, window<Op::Mean>},
    {"std", 2, 2, window<Op::Std>},
    {"ema", 2, 2, window<Op::Ema>},
    {"highest", 2, 2, window<Op::Highest>},
    {"lowest", 2, 2, window<Op::Lowest>},
    {"held", 1, 1, held},
    {"dwell", 1, 1, dwell},
    {"least", 2, 3, select_object},
    {"greatest", 2, 3, select_object},
    {"nearest", 5, 6, select_object},
});

}  // namespace

const Builtin* find_builtin(std::string_view name) {
  const auto* found = std::ranges::find(builtins, name, &Builtin::name);
  return found == builtins.end() ? nullptr : found;
}

std::vector<std::string> builtin_names() {
  std::vector<std::string> names;
  for (const Builtin& builtin : builtins) {
    if (std::isalpha(builtin.name[0]) != 0 && !is_reserved(builtin.name)) {
      names.emplace_back(builtin.name);
    }
  }
  return names;
}

void check_argument_count(const Expr& call, size_t least, size_t most) {
  if (call.args.size() >= least && call.args.size() <= most) return;
  const std::string count =
      least == most ? std::to_string(least) : fmt::format("{} to {}", least, most);
  throw UserError(call.span, fmt::format("`{}` takes {} argument{}, not {}", call.text, count,
                                         most == 1 ? "" : "s", call.args.size()));
}

}  // namespace pilot
