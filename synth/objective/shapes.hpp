// The kernels that score conditions. Columns and numbers are arguments, so a condition's shape is
// only its tree of connectives, and few shapes serve a whole search.
#pragma once

#include <array>
#include <span>

#include "jit/kernel.hpp"
#include "synth/objective/condition.hpp"

namespace pilot {

// How a condition's log-likelihood changes with one predicate's numbers.
struct Slope {
  double location = 0;
  double log_width = 0;
  double firings = 0;  // of the whole condition, which tells how firmly the numbers are held
};

// A condition's shape, with its kernels. Calls take a condition of this shape, and a standardized
// column for each of its tokens that has a feature.
class Shape {
 public:
  using Columns = std::span<const float* const>;

  Shape(KernelCache& cache, const Clause& condition);

  // Writes each frame's probability and its complement.
  void probabilities(const Clause& condition, Columns columns, size_t frames, float* p,
                     float* q) const;

  // Σ fired · log(p + floor) + passed · log(q + floor), and its slopes by token.
  double log_likelihood(const Clause& condition, Columns columns, size_t frames, const float* fired,
                        const float* passed, float floor, std::span<Slope> slopes) const;

 private:
  struct Arguments;
  void bind(const Clause& condition, Columns columns, size_t frames, Arguments& arguments) const;

  KernelCache& cache_;
  std::string tree_;            // postfix, with each join's parts in a standard order
  std::vector<size_t> places_;  // the token of each leaf of the tree
  mutable std::array<Kernel, 2> kernels_;
  mutable std::array<std::once_flag, 2> compiled_;
};

// No condition, with what the sketch puts round it, has more predicates.
inline constexpr size_t most_leaves = 64;

}  // namespace pilot
