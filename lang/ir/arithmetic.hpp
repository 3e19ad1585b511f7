// What each pointwise primitive computes, for constant folding and for the evaluator.
#pragma once

#include <cmath>
#include <stdexcept>

#include "lang/ir/graph.hpp"

namespace pilot {

double log_gamma(double x);
double digamma(double x);

// The share of the newest value in an Op::Ema.
inline double ema_weight(const Node& node) { return -std::expm1(-1 / node.value); }

// Calls `use` with the primitive as a function of three doubles, so that a caller's loop is
// compiled once for each primitive.
template <class Use>
auto with_arithmetic(Op op, Use use) {
  using D = double;
  switch (op) {
    case Op::Output: return use([](D a, D, D) { return a; });
    case Op::Neg: return use([](D a, D, D) { return -a; });
    case Op::Abs: return use([](D a, D, D) { return std::fabs(a); });
    case Op::Sqrt: return use([](D a, D, D) { return std::sqrt(a); });
    case Op::Exp: return use([](D a, D, D) { return std::exp(a); });
    case Op::Exp2: return use([](D a, D, D) { return std::exp2(a); });
    case Op::Expm1: return use([](D a, D, D) { return std::expm1(a); });
    case Op::Log: return use([](D a, D, D) { return std::log(a); });
    case Op::Log1p: return use([](D a, D, D) { return std::log1p(a); });
    case Op::Sin: return use([](D a, D, D) { return std::sin(a); });
    case Op::Cos: return use([](D a, D, D) { return std::cos(a); });
    case Op::Tan: return use([](D a, D, D) { return std::tan(a); });
    case Op::Atan: return use([](D a, D, D) { return std::atan(a); });
    case Op::Floor: return use([](D a, D, D) { return std::floor(a); });
    case Op::Round: return use([](D a, D, D) { return std::round(a); });
    case Op::LogGamma: return use([](D a, D, D) { return log_gamma(a); });
    case Op::Digamma: return use([](D a, D, D) { return digamma(a); });
    case Op::Sigmoid:
      // Beyond these bounds the result is the same, and libm is slow to overflow.
      return use([](D a, D, D) { return a > 40 ? 1 : a > -710 ? 1 / (1 + std::exp(-a)) : 0; });
    case Op::IsMissing: return use([](D a, D, D) { return std::isnan(a) ? 1.0 : 0.0; });
    case Op::Add: return use([](D a, D b, D) { return a + b; });
    case Op::Sub: return use([](D a, D b, D) { return a - b; });
    case Op::Mul: return use([](D a, D b, D) { return a * b; });
    case Op::Div: return use([](D a, D b, D) { return a / b; });
    case Op::Min: return use([](D a, D b, D) { return a < b || std::isnan(a) ? a : b; });
    case Op::Max: return use([](D a, D b, D) { return a > b || std::isnan(a) ? a : b; });
    case Op::Hypot:
      return use([](D a, D b, D) { return std::isunordered(a, b) ? a + b : std::hypot(a, b); });
    case Op::Atan2: return use([](D a, D b, D) { return std::atan2(a, b); });
    case Op::Less: return use([](D a, D b, D) { return a < b ? 1.0 : 0.0; });
    case Op::LessEqual: return use([](D a, D b, D) { return a <= b ? 1.0 : 0.0; });
    case Op::Equal: return use([](D a, D b, D) { return a == b ? 1.0 : 0.0; });
    case Op::NotEqual: return use([](D a, D b, D) { return a < b || a > b ? 1.0 : 0.0; });
    case Op::Select: return use([](D a, D b, D c) { return a != 0 ? b : c; });
    case Op::Const:
    case Op::Column:
    case Op::Param:
    case Op::Noise:
    case Op::First:
    case Op::Dwell:
    case Op::Lag:
    case Op::Mean:
    case Op::Std:
    case Op::Ema:
    case Op::Highest:
    case Op::Lowest:
    case Op::Held:
    case Op::AtHighest: break;
  }
  throw std::logic_error("not a pointwise primitive");
}

}  // namespace pilot
