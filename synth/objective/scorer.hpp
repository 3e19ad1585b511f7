// The objective of whole candidates. Kernels give the rules' probabilities, a pass over the chain
// gives each frame's weights, and kernels turn those into the exact gradient.
#pragma once

#include <atomic>

#include "synth/fit/minimize.hpp"
#include "synth/objective/candidate.hpp"
#include "synth/objective/layout.hpp"

namespace pilot {

// How much each of some frames wants a condition to fire and to pass, and its present probability.
// Σ fired · log p + passed · log (1 - p) has the gradient of the fit.
struct Weights {
  Floats fired;
  Floats passed;
  Floats p;

  // Where the condition is wrong, which is where a change can gain.
  float surprise(size_t i) const { return fired[i] * (1 - p[i]) + passed[i] * p[i]; }
};

// Safe to share between threads.
class Scorer {
 public:
  // `switches` is how many the data holds.
  Scorer(const Outline& outline, FeatureValues& values, KernelCache& kernels, Reading reading,
         double switches, const Tuning& tuning);

  const Outline& outline() const { return outline_; }
  const Tuning& tuning() const { return tuning_; }
  FeatureValues& values() { return values_; }
  KernelCache& kernels() { return kernels_; }
  Reading reading() const { return reading_; }
  double switches() const { return switches_; }
  // As modes: the effective number of runs of a label.
  double runs() const { return layout_.runs; }
  size_t frames() const { return layout_.slots.size(); }

  double length(const std::vector<Clause>& sites) const;
  // Fits the numbers of the ties that are free, if any, and scores the candidate.
  void fit(Candidate& candidate, const TieTest& is_free, const Effort& effort);
  void fit_all(Candidate& candidate, const Effort& effort);
  void score(Candidate& candidate) { fit(candidate, {}, {}); }

  // For each set of rules, which have one condition: its weights on these frames. Each fires with
  // at least the probability `doubt`, and passes too, or a wrong one would get no weight.
  std::vector<Weights> weights(const Candidate& candidate,
                               const std::vector<std::vector<size_t>>& rules,
                               std::span<const uint32_t> frames, double doubt);
  // By frame: its share in what the live rules fire on, pass on and get wrong.
  std::vector<float> importance(const Candidate& candidate);
  // How often the rules fire in all.
  double firings(const Candidate& candidate);

  // A measure of time that does not depend on the machine: about nanoseconds of one core.
  std::atomic<uint64_t> work = 0;

 private:
  class Pass;
  // The action whose age `dwell` is, where that matters.
  using Source = std::optional<size_t>;

  std::shared_ptr<const Floats> column(const Feature& feature, Source source);

  const Outline& outline_;
  FeatureValues& values_;
  KernelCache& kernels_;
  Reading reading_;
  double switches_;
  Tuning tuning_;
  Layout layout_;
  std::vector<bool> used_;  // by slot
  Cache<uint64_t, Floats> columns_{40};
};

}  // namespace pilot
