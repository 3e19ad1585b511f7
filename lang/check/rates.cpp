// A rate of switching, and the factors that it is built from.
#include <algorithm>
#include <numbers>

#include "lang/check/builtins.hpp"

namespace pilot {
namespace {

using Role = Parameter::Role;

// For how long a rate acts on a frame, in the rate's own unit of time.
Term exposure(Lowering& lowering, const Value& rate) {
  if (rate.unit.dimensionless()) return lowering.constant(rate.unit.in({}));
  const Unit period = rate.unit.power(-1);
  if (!period.same_dimension(Unit::parse("s", {}))) {
    throw UserError(rate.span,
                    "a rate is per unit of time, such as [1/min], or a plain number per "
                    "frame; this is " +
                        describe(rate.unit));
  }
  Value step = lowering.elapsed(rate.span);
  if (const auto every = lowering.stated_step()) {
    const Term dt = lowering.term(step.node);
    step.node = dt(Op::IsMissing).pick(*every, dt).id;
  }
  return lowering.in_unit(step, period);
}

// A `?` that multiplies the whole rate is above 0, and is first guessed to give a usual chance.
void cast_factors(Lowering& lowering, const Value& rate, Term time) {
  constexpr double usual_chance = 0.02;
  // The nearest power of two, or the clock's rounding errors would pass for the number's scale.
  const NodeId usual = ((usual_chance / time)(Op::Log) / std::numbers::ln2)(Op::Round)(Op::Exp2).id;
  const Graph& graph = lowering.model.graph;
  const auto cast = [&](NodeId id) {
    if (graph[id].op != Op::Param) return;
    lowering.cast({.span = rate.span, .node = id, .parameter = graph[id].index()}, Role::Size,
                  usual);
  };
  NodeId id = rate.node;
  for (; graph[id].op == Op::Mul || graph[id].op == Op::Div; id = graph[id].args[0]) {
    if (graph[id].op == Op::Mul) cast(graph[id].args[1]);
  }
  cast(id);
}

Value power_of_two(const Call& call, bool rising) {
  Lowering& lowering = call.lowering;
  std::array values{call.any(0), call.any(1)};
  lowering.unify(values);
  const Term x = call.term(values[0]);
  lowering.cast(values[1], Role::Spread, x.id);
  Term step = call.term(values[1]);
  step = lowering.require(step, 0 < step, values[1].span, "the step must be above 0");
  const Term steps = x(Op::IsMissing).pick(0.0, x) / step;
  return {.node = (rising ? steps : -steps)(Op::Exp2).id, .size = 1};
}

}  // namespace

Value hazard(const Call& call) {
  Lowering& lowering = call.lowering;
  const Value rate = call.number(0);
  const Term r = call.term(rate);
  lowering.require(r, 0 <= r, rate.span, "a rate must be 0 or above");
  const Term time = exposure(lowering, rate);
  if (!lowering.model.parameters.empty()) cast_factors(lowering, rate, time);
  const Term expected = r * time;
  const Term log_stay = -(0 < expected).pick(expected, 0.0);
  Value result = condition_value({(-log_stay(Op::Expm1)).id, log_stay(Op::Exp).id}, false);
  result.include(rate);
  return result;
}

Value doubling(const Call& call) { return power_of_two(call, true); }

Value halving(const Call& call) { return power_of_two(call, false); }

Value times(const Call& call) {
  Lowering& lowering = call.lowering;
  const Value factor = call.number(0);
  const Value condition = lowering.condition(call.any(1));
  lowering.cast(factor, Role::Size, lowering.constant(1).id);
  Value result{.node = lowering.certain(condition).pick(lowering.in_unit(factor, {}), 1.0).id};
  result.include(condition);
  result.size = std::max<size_t>(result.size, 1);
  return result;
}

Value power_factor(const Call& call) {
  Lowering& lowering = call.lowering;
  const Term x = lowering.in_unit(call.number(0), {});
  const Value exponent = call.number(1);
  lowering.cast(exponent, Role::Offset);
  const Term logarithm = (0 < x).pick(x, 1.0)(Op::Log);
  return {.node = (lowering.in_unit(exponent, {}) * logarithm)(Op::Exp).id, .size = 1};
}

}  // namespace pilot
