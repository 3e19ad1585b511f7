#include "runtime/eval/vectors.hpp"

#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace pilot {
namespace {

// Adding it rounds to a whole number, which then stands in the lowest bits.
constexpr double rounder = 0x1.8p52;
// ln 2 in two parts, of which the first has room for an exact multiple.
constexpr double ln2_high = 0x1.62e42feep-1;
constexpr double ln2_low = 0x1.a39ef35793c76p-33;

double whole(double x) { return (x + rounder) - rounder; }

double power_of_two(double k) {
  return std::bit_cast<double>(std::bit_cast<uint64_t>(k + (rounder + 1023)) << 52U);
}

// exp(r) - 1, for an r within half of ln 2.
double near_zero(double r) {
  const double s = r * r;
  const double even =
      1. / 2 +
      s * (1. / 24 + s * (1. / 720 + s * (1. / 40320 + s * (1. / 3628800 + s * (1. / 479001600)))));
  const double odd =
      1. / 6 + s * (1. / 120 + s * (1. / 5040 + s * (1. / 362880 +
                                                     s * (1. / 39916800 + s * (1. / 6227020800)))));
  return r + s * (even + r * odd);
}

// The rates of rare switches all are, which spares half the work and changes no digit.
bool are_near_zero(const double* x, size_t count) {
  size_t far = 0;
  for (size_t i = 0; i < count; ++i) far += std::fabs(x[i]) < 0.34 ? 0 : 1;
  return far == 0;
}

// exp(x) = (1 + rest) · 2^k, with the power in two halves so that either is a normal number.
struct Exponential {
  explicit Exponential(double x) : vanishes(x < -746) {
    x = vanishes ? 0 : x > 710 ? 710 : x;
    const double k = whole(x * std::numbers::log2e);
    const double r = (x - k * ln2_high) - k * ln2_low;
    rest = near_zero(r);
    low = power_of_two(whole(k / 2));
    high = power_of_two(k - whole(k / 2));
  }

  double value() const { return vanishes ? 0 : (1 + rest) * low * high; }
  double less_one() const {
    return vanishes ? -1 : low > 0x1p30 ? value() : rest * (low * high) + (low * high - 1);
  }

  bool vanishes;
  double rest;
  double low;
  double high;
};

}  // namespace

FOR_EACH_WIDTH void quick_exp(const double* x, double* out, size_t count) {
  if (are_near_zero(x, count)) {
    for (size_t i = 0; i < count; ++i) out[i] = 1 + near_zero(x[i]);
  } else {
    for (size_t i = 0; i < count; ++i) out[i] = Exponential(x[i]).value();
  }
}

FOR_EACH_WIDTH void quick_expm1(const double* x, double* out, size_t count) {
  if (are_near_zero(x, count)) {
    for (size_t i = 0; i < count; ++i) out[i] = near_zero(x[i]);
  } else {
    for (size_t i = 0; i < count; ++i) out[i] = Exponential(x[i]).less_one();
  }
}

FOR_EACH_WIDTH void quick_sigmoid(const double* x, double* out, size_t count) {
  for (size_t i = 0; i < count; ++i) {
    const double p = 1 / (1 + Exponential(-x[i]).value());
    out[i] = std::isnan(p) ? 0 : p;
  }
}

FOR_EACH_WIDTH void quick_log(const double* x, double* out, size_t count) {
  constexpr auto one = std::bit_cast<uint64_t>(1.0);
  constexpr auto root = std::bit_cast<uint64_t>(std::numbers::sqrt2 / 2);
  for (size_t i = 0; i < count; ++i) {
    // x = m · 2^k with m around 1, whose logarithm is 2 artanh((m - 1) / (m + 1)).
    const auto bits = std::bit_cast<uint64_t>(x[i]);
    const uint64_t biased = (bits + (one - root)) >> 52U;
    const double k =
        std::bit_cast<double>(biased | std::bit_cast<uint64_t>(rounder)) - (rounder + 1023);
    const auto m = std::bit_cast<double>(bits + one - (biased << 52U));
    const double z = (m - 1) / (m + 1);
    const double s = z * z;
    const double high = 2. / 13 + s * (2. / 15 + s * (2. / 17 + s * (2. / 19 + s * (2. / 21))));
    const double series =
        2. / 3 + s * (2. / 5 + s * (2. / 7 + s * (2. / 9 + s * (2. / 11 + s * high))));
    out[i] = k * ln2_high + (2 * z + (z * s * series + k * ln2_low));
  }
}

}  // namespace pilot
