// Loops that fill the processor's vectors, and give the same result whatever their width.
#pragma once

#include <array>
#include <cstddef>

// One binary holds the code for each width of vector, and the loader picks the host's.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__)
#define FOR_EACH_WIDTH __attribute__((target_clones("avx512f", "avx2", "default"), flatten))
#else
#define FOR_EACH_WIDTH
#endif

namespace pilot {

// Within a few units in the last place of libm's, at a tenth of the cost. `out` may be `x`.
void quick_exp(const double* x, double* out, size_t count);
void quick_expm1(const double* x, double* out, size_t count);
void quick_sigmoid(const double* x, double* out, size_t count);
// Of normal numbers above 0.
void quick_log(const double* x, double* out, size_t count);

// Σ term(i), in eight interleaved sums, since a compiler may not reorder one.
template <class Term>
auto sum_of(size_t count, Term term) {
  using Number = decltype(term(0));
  Number sum{};
  size_t i = 0;
  if (count >= 16) {
    std::array<Number, 8> parts{};
    for (; i + 8 <= count; i += 8) {
      for (size_t k = 0; k < 8; ++k) parts[k] += term(i + k);
    }
    sum = ((parts[0] + parts[4]) + (parts[2] + parts[6])) +
          ((parts[1] + parts[5]) + (parts[3] + parts[7]));
  }
  for (; i < count; ++i) sum += term(i);
  return sum;
}

}  // namespace pilot
