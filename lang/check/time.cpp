// The clock's step, lengths that are written as times, and the time in an action.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lang/check/builtins.hpp"
#include "lang/syntax/limits.hpp"

namespace pilot {

Value Lowering::elapsed(Span where) {
  if (!model.clock) throw UserError(where, "this needs a clock: put a `time` statement before it");
  return number_value(term(model.graph.leaf(Op::Column, *model.clock)).change().id,
                      model.columns[*model.clock].unit);
}

std::optional<double> Lowering::stated_step() {
  if (model.every) return model.every;
  step_was_wanted = true;
  return later_every;
}

std::optional<double> Lowering::step(Span where) {
  if (const auto stated = stated_step()) return stated;
  if (!model.needs_step) model.needs_step = where;
  return model.program.step;
}

size_t Lowering::frames(const Value& length, size_t most) {
  if (!number(length).unit.same_dimension(Unit::parse("s", {}))) {
    return static_cast<size_t>(
        whole_constant(length, "a number of frames", 1, static_cast<double>(most)));
  }
  const Unit unit = elapsed(length.span).unit;
  const auto time = model.graph.constant_value(in_unit(length, unit).id);
  if (!time || !(*time > 0)) {
    throw UserError(length.span, "a length of time must be a constant above 0, with no hole");
  }
  const auto usual = step(length.span);
  const double count = usual ? std::max(std::round(*time / *usual), 1.0) : 1;
  if (count > static_cast<double>(most)) {
    throw UserError(length.span,
                    fmt::format("this is {:g} frames, over the limit of {}", count, most));
  }
  return static_cast<size_t>(count);
}

Value Lowering::duration(const Value& count) {
  const Unit unit = elapsed(count.span).unit;
  // By the frame rate, which is mostly whole: 3 / 10 is 0.3, and 3 * 0.1 is not.
  return number_value((term(count.node) / (1 / step(count.span).value_or(1))).id, unit);
}

void Lowering::refuse_dwell(const Value& value, std::string_view place) {
  for (auto id = static_cast<NodeId>(reads_dwell_.size()); id < model.graph.size(); ++id) {
    const Node& node = model.graph[id];
    reads_dwell_.push_back(
        node.op == Op::Dwell ||
        std::ranges::any_of(node.arguments(), [&](NodeId arg) { return reads_dwell_[arg]; }));
  }
  if (!reads_dwell_[value.kind == Value::Kind::Condition ? value.truth().p : value.node]) return;
  throw UserError(value.span, fmt::format("`dwell` cannot be read {}: it is known only to the rule "
                                          "that is being tried, on that frame",
                                          place));
}

Value dwell(const Call& call) {
  const size_t cap = call.lowering.frames(call.any(0), limits::dwell);
  return {.node = call.lowering.model.graph.leaf(Op::Dwell, cap), .age = true};
}

}  // namespace pilot
