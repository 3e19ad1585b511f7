// Scores whole drafts by their marginal likelihood: kernels give the rules' probabilities,
// forward-backward gives each frame's weights, and kernels turn those into the exact gradient.
#pragma once

#include <atomic>

#include "synth/fit/minimize.hpp"
#include "synth/objective/draft.hpp"
#include "synth/objective/layout.hpp"
#include "synth/objective/price.hpp"

namespace pilot {

// By slot: how much the frame wants a rule to fire, and to pass.
struct RuleWeights {
  Floats fired;
  Floats passed;
  Floats p;  // its present probability
};

// Safe to share between threads.
class Scorer {
 public:
  Scorer(const Outline& outline, KernelCache& kernels, const Table& table,
         std::vector<double> parameters, double free_run_weight);

  const Outline& outline() const { return outline_; }
  const Layout& layout() const { return layout_; }
  KernelCache& kernels() { return kernels_; }
  FeatureValues& values() { return values_; }
  std::shared_ptr<const Floats> column(const Feature* feature);

  // Fits the numbers in these sites, bar those tied to other sites', and scores the draft.
  void fit(Draft& draft, std::span<const size_t> sites, const Effort& effort);
  void fit_all(Draft& draft, const Effort& effort);

  // For each rule that the site stands in. `doubt` mixes that much of a coin toss into the rules
  // out of the same actions, so that the weights follow the outputs more than the present rules.
  // With `free_run`, what the rules' own belief would gain counts too, though it is a noisy guide.
  std::vector<RuleWeights> weights(const Draft& draft, size_t site, double doubt, bool free_run);

  // Takes from a draft how often each rule fires, which sets step sizes and the price of a number.
  void calibrate(const Draft& draft);
  double switches() const { return switches_; }
  double firings(size_t rule) const { return firings_[rule]; }

  // What the sites other than this one have said.
  Codebook codebook(const Draft& draft, size_t without = SIZE_MAX, double* price = nullptr) const;

  // A measure of time that does not depend on the machine: about nanoseconds of one core.
  std::atomic<uint64_t> work = 0;

 private:
  class Pass;

  const Outline& outline_;
  KernelCache& kernels_;
  FeatureValues values_;
  Layout layout_;
  ColumnCache<Floats> columns_;
  std::vector<double> firings_;  // by rule
  double free_run_weight_;
  double switches_ = 0;
  double per_number_ = 1;
};

}  // namespace pilot
