// Seeded random numbers that are the same with every standard library.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <utility>

namespace pilot {

// The SplitMix64 finalizer over a pair, for hashes and for keying streams.
inline uint64_t mix(uint64_t a, uint64_t b) {
  uint64_t z = a * 0xD1342543DE82EF95U + b + 0x9E3779B97F4A7C15U;
  z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
  z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
  return z ^ (z >> 31U);
}

class Random {
 public:
  explicit Random(uint64_t seed) : seed_(seed) {}

  uint64_t next() { return mix(seed_, count_++); }
  double uniform() { return (static_cast<double>(next() >> 11U) + 0.5) * 0x1p-53; }
  double gaussian() {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return radius * std::cos(2 * std::numbers::pi * uniform());
  }
  size_t below(size_t bound) { return next() % bound; }
  const auto& pick(const auto& items) { return items[below(items.size())]; }
  void shuffle(auto& items) {
    for (size_t i = items.size(); i > 1; --i) std::swap(items[i - 1], items[below(i)]);
  }

 private:
  uint64_t seed_;
  uint64_t count_ = 0;
};

}  // namespace pilot
