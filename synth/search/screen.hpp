// Looks through many features for the few whose threshold could serve at one place in a condition.
#pragma once

#include "synth/search/problem.hpp"

namespace pilot {

inline constexpr size_t cut_count = 12;

struct Hit {
  Token predicate;
  double merit = 0;  // the gain of a hard split, less a share of the feature's price
  double rate = 0;   // how often it should fire where the predicate holds
};

// Nothing is sorted: the thresholds that are tried are a feature's values on a dozen frames of the
// rarer kind, for that is where a useful threshold lies.
class Screen {
 public:
  Screen(Problem& problem, KernelCache& kernels, const Clause& condition, size_t place);

  // What a perfect split would gain.
  double ceiling() const { return ceiling_; }
  // The best of those with any merit. With `by_price`, it stops at features too dear to win.
  std::vector<Hit> best(std::span<const Feature* const> features, const Codebook& book,
                        size_t count, bool by_price = false);

  size_t screened = 0;

 private:
  // Nothing unless it gains more than `least`.
  std::optional<Hit> split(const Feature* feature, double least);

  Problem& problem_;
  Kernel count_;
  Kernel judge_;
  Floats fired_;
  Floats passed_;
  double all_fired_ = 0;
  double all_passed_ = 0;
  double unsplit_ = 0;
  double ceiling_ = 0;
  std::array<uint32_t, cut_count> exemplars_{};
};

}  // namespace pilot
