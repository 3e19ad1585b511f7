// The frames on which mutants are proposed, with many features laid out on them for screening.
// Small data is all there. Of large data it holds the frames that matter most to a candidate.
#pragma once

#include <set>

#include "synth/objective/scorer.hpp"
#include "synth/random.hpp"

namespace pilot {

struct Draw {
  std::vector<uint32_t> rows;
  std::vector<float> inflation;  // how many rows each stands for
};

// About `count` of the rows that have any importance, each by its share of it.
Draw draw(std::span<const float> importance, size_t count, Random& random);

// Sixteen features side by side in each vector, so that one pass over any rows screens them all.
struct Shelf {
  using value_type = Pack;
  static constexpr float largest = 1e30F;
  static constexpr float missing = -1e38F;

  Features features;
  size_t rows = 0;
  std::vector<double> origins;  // taken from each feature's values, which keeps their digits
  std::vector<Pack> values;     // [block of features][row]

  size_t size() const { return values.size(); }
};

// Safe to share between threads.
class Panel {
 public:
  // Once `interrupted` says so, shelves are left unfilled.
  Panel(Scorer& scorer, FeaturePool& pool, const Features& sketches, const Candidate& candidate,
        std::function<bool()> interrupted, Random& random);

  size_t rows() const { return drawn_.rows.size(); }
  const std::vector<uint32_t>& frames() const { return drawn_.rows; }
  const std::vector<float>& inflation() const { return drawn_.inflation; }
  std::shared_ptr<const Series> values(const Feature& feature) { return sample_.values(feature); }

  const Shelf& sketches() const { return sketches_; }
  // Of with_function_applied().
  std::shared_ptr<const Shelf> mutants(const Feature* feature);
  Shelf shelve(Features features, bool keep = true);

 private:
  void count_work(const Shelf& shelf);

  Scorer& scorer_;
  FeaturePool& pool_;
  std::function<bool()> interrupted_;
  Draw drawn_;
  Sample sample_;
  Shelf sketches_;
  Cache<const Feature*, Shelf> mutants_{24};
  std::mutex mutex_;
  std::set<const Feature*> counted_;
};

}  // namespace pilot
