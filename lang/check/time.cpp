// The clock's step, and lengths that are written as times.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "lang/check/lowering.hpp"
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

size_t Lowering::frames(const Value& length) {
  if (!number(length).unit.same_dimension(Unit::parse("s", {}))) {
    return static_cast<size_t>(whole_constant(length, "a number of frames", 1, limits::window));
  }
  const Unit unit = elapsed(length.span).unit;
  const auto time = model.graph.constant_value(in_unit(length, unit).id);
  if (!time || !(*time > 0)) {
    throw UserError(length.span, "a length of time must be a constant above 0, with no hole");
  }
  auto step = stated_step();
  if (!step) {
    if (!model.needs_step) model.needs_step = length.span;
    step = model.program.step;
  }
  const double count = step ? std::max(std::round(*time / *step), 1.0) : 1;
  if (count > limits::window) {
    throw UserError(length.span, fmt::format("this is {:g} frames, over the limit of {}", count,
                                             limits::window));
  }
  return static_cast<size_t>(count);
}

}  // namespace pilot
