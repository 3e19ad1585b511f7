// Looks through many features for those that could serve at one place in a condition.
#pragma once

#include "synth/search/problem.hpp"

namespace pilot {

struct Hit {
  const Feature* feature = nullptr;
  float gain = 0;      // of a hard split, or of a trend by the score test
  double cut = 0;      // a split's threshold
  double scatter = 0;  // of the feature, on the rarer kind of frame
  bool above = true;
  bool when_missing = false;
  float inside = 0;  // the rate of firing where the split holds
  float outside = 0;
  float share = 0;   // of the frames, where it holds
  double slope = 0;  // a trend's, for each unit of the feature; 0 for a split
};

struct Splits;

// Nothing is sorted: the thresholds that are tried are a feature's values on a dozen frames of the
// rarer kind, for that is where a useful threshold lies.
class Screen {
 public:
  // The weights are those of the problem's rows. `of_rate` looks for a factor of the rate that
  // gives their probabilities, and otherwise it looks for a predicate.
  Screen(Scorer& scorer, const Problem& problem, Weights weights, bool of_rate, Random& random);

  // What a perfect predicate would gain over a chance.
  double ceiling() const { return ceiling_; }
  double rate() const { return all_fired_ / (all_fired_ + all_passed_ + 1e-9); }

  // For each feature of the shelf, its best split or, if that makes a better factor, its trend.
  std::vector<Hit> hits(const Shelf& shelf) const;
  // The best sets of levels of the pool's categories, or the best change to the set of `from`.
  std::vector<Hit> sets(FeaturePool& pool, const Panel& panel, const Feature* from = nullptr) const;

  static constexpr size_t cuts = 12;

  struct Rows {
    std::vector<uint32_t> places;  // in the panel
    std::vector<uint32_t> counts;  // firing in the high half and passing in the low, as shares
    uint32_t total = 0;
    std::vector<float> residuals;  // firing, less what the present probability expects
    std::vector<float> variances;
    std::array<uint32_t, cuts> exemplars{};
  };

 private:
  Hit split(const Splits& found, size_t lane) const;

  Scorer& scorer_;
  const Problem& problem_;
  Weights weights_;
  bool of_rate_;
  Kernel judge_;
  Rows rows_;
  double all_fired_ = 0;
  double all_passed_ = 0;
  float unsplit_ = 0;  // the fit of one chance
  double ceiling_ = 0;
};

}  // namespace pilot
