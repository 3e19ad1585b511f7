#include "lang/c/ranges.hpp"

#include <algorithm>
#include <cmath>

namespace pilot::c {
namespace {

// Moves a bound down by more than a float's rounding, and away from where a float would overflow or
// underflow.
double lowered(double low) {
  if (std::fabs(low) > 1e30) return low < 0 ? -infinity : 1e30;
  if (std::fabs(low) < 1e-30) return low < 0 ? -1e-30 : 0;
  return low - std::fabs(low) * 1e-6;
}

Range widened(Range range) {
  return {range.may_be_missing, lowered(range.low), -lowered(-range.high)};
}

Range negated(Range a) { return {a.may_be_missing, -a.high, -a.low}; }

Range sum(Range a, Range b) {
  const bool opposed = std::isnan(a.low + b.high) || std::isnan(a.high + b.low);
  return {a.may_be_missing || b.may_be_missing || opposed, a.low + b.low, a.high + b.high};
}

Range product(Range a, Range b) {
  const auto zero_times_infinity = [](Range x, Range y) {
    return x.low <= 0 && x.high >= 0 && (std::isinf(y.low) || std::isinf(y.high));
  };
  if (zero_times_infinity(a, b) || zero_times_infinity(b, a)) return {};
  const auto [low, high] =
      std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
  return {a.may_be_missing || b.may_be_missing, low, high};
}

double least_size(Range a) { return std::max({a.low, -a.high, 0.0}); }

}  // namespace

Range Ranges::operator[](NodeId id) {
  while (ranges_.size() <= id) {
    ranges_.push_back(widened(derive(graph_[static_cast<NodeId>(ranges_.size())])));
  }
  return ranges_[id];
}

Range Ranges::derive(const Node& node) const {
  if (node.op == Op::Const && !std::isnan(node.value)) return {false, node.value, node.value};
  if (node.op == Op::Dwell) return {false, 1, node.value};
  if (node.op == Op::Held) return {false, 0, infinity};
  if (!is_pointwise(node.op)) return {};
  const Range a = ranges_[node.args[0]];
  const Range b = ranges_[node.args[1]];
  const bool missing = a.may_be_missing || b.may_be_missing;
  switch (node.op) {
    case Op::Neg: return negated(a);
    case Op::Abs: return {a.may_be_missing, least_size(a), std::max(a.high, -a.low)};
    case Op::Add: return sum(a, b);
    case Op::Sub: return sum(a, negated(b));
    case Op::Mul: return product(a, b);
    case Op::Min: return {missing, std::min(a.low, b.low), std::min(a.high, b.high)};
    case Op::Max: return {missing, std::max(a.low, b.low), std::max(a.high, b.high)};
    case Op::Hypot: return {missing, std::max(least_size(a), least_size(b)), infinity};
    case Op::Select: {
      const Node& test = graph_[node.args[0]];
      const Range c = ranges_[node.args[2]];
      const bool coalesces = test.op == Op::IsMissing && test.args[0] == node.args[2];
      return {b.may_be_missing || (c.may_be_missing && !coalesces), std::min(b.low, c.low),
              std::max(b.high, c.high)};
    }
    default: return {};  // knowing nothing is always right
  }
}

}  // namespace pilot::c
