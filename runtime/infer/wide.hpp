// A probability with a double's precision and a logarithm's range, at the cost of neither.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pilot {

// mantissa · 2^(256 · scale)
class Wide {
 public:
  Wide(double value = 0) : Wide(value, 0) {}

  static Wide exp(double x) {
    if (std::isinf(x)) return {};
    const double scale = std::ceil(x / log_step);
    return {std::exp(std::clamp(x - scale * log_step, -log_step, 0.0)), scale};
  }

  double log() const { return std::log(mantissa_) + scale_ * log_step; }
  bool is_zero() const { return mantissa_ == 0; }
  double value() const {
    if (scale_ == 0) return mantissa_;
    if (scale_ < -5) return 0;
    double value = mantissa_;
    for (auto steps = static_cast<int>(std::min(scale_, 8.)); steps != 0;
         steps += steps < 0 ? 1 : -1)
      value *= steps < 0 ? 1 / step : step;
    return value;
  }

  Wide operator*(Wide other) const { return {mantissa_ * other.mantissa_, scale_ + other.scale_}; }
  Wide operator/(Wide other) const { return {mantissa_ / other.mantissa_, scale_ - other.scale_}; }
  Wide operator+(Wide other) const {
    if (scale_ == other.scale_) return {mantissa_ + other.mantissa_, scale_};
    if (is_zero()) return other;
    if (other.is_zero()) return *this;
    if (scale_ < other.scale_) return other + *this;
    const double gap = scale_ - other.scale_;
    return gap > 2 ? *this
                   : Wide(mantissa_ + other.mantissa_ / (gap == 1 ? step : step * step), scale_);
  }
  Wide& operator+=(Wide other) { return *this = *this + other; }

 private:
  static constexpr double step = 0x1p256;
  static constexpr double log_step = 256 * std::numbers::ln2;

  Wide(double mantissa, double scale) : mantissa_(mantissa), scale_(scale) {
    for (; mantissa_ < 1 / step && mantissa_ > 0; scale_ -= 1) mantissa_ *= step;
    if (mantissa_ > step) {
      mantissa_ /= step;
      scale_ += 1;
    }
  }

  double mantissa_;
  double scale_;
};

// For code that runs in either kind of number.
inline bool is_zero(double x) { return x == 0; }
inline bool is_zero(Wide x) { return x.is_zero(); }
inline double value_of(double x) { return x; }
inline double value_of(Wide x) { return x.value(); }

}  // namespace pilot
