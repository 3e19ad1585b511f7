// The values of features on a table.
#pragma once

#include <span>

#include "jit/kernel.hpp"
#include "runtime/data/table.hpp"
#include "runtime/infer/ages.hpp"
#include "synth/cache.hpp"
#include "synth/features/feature.hpp"

namespace pilot {

// Whole columns. Safe to share between threads.
class FeatureValues {
 public:
  FeatureValues(const Table& table, std::vector<double> parameters, MedianAges ages)
      : table_(table), parameters_(std::move(parameters)), ages_(std::move(ages)) {}

  const Table& table() const { return table_; }
  std::span<const double> parameters() const { return parameters_; }
  // Whether the age on a frame depends on which action is being left.
  bool has_uncertain_ages() const { return !ages_.by_action.empty(); }
  void update(std::vector<double> parameters, MedianAges ages);

  // With `dwell` as the age of the likeliest action.
  std::shared_ptr<const Series> whole(const Feature& feature);
  // And as that of this one.
  Series leaving(const Feature& feature, size_t action);
  // On some frames, which are in order.
  Series some(const Feature& feature, std::span<const uint32_t> frames);

 private:
  template <class Use>
  auto with_arguments(const Feature& feature, Use use);

  const Table& table_;
  std::vector<double> parameters_;
  MedianAges ages_;
  Cache<const Feature*, Series> columns_{32};
};

// Some frames, in order, on which a pointwise feature costs only those frames. Safe to share.
class Sample {
 public:
  Sample(FeatureValues& source, std::vector<uint32_t> frames)
      : source_(source), frames_(std::move(frames)) {}

  const std::vector<uint32_t>& frames() const { return frames_; }
  std::shared_ptr<const Series> values(const Feature& feature);
  // The same, for a feature that is not worth keeping.
  Series compute(const Feature& feature);

 private:
  FeatureValues& source_;
  std::vector<uint32_t> frames_;
  Cache<const Feature*, Series> columns_{8};
};

// No standardized value lies beyond this.
inline constexpr double farthest = 1e7;

// The values at some places, for a kernel. They are centred and scaled before they become floats,
// so that a timestamp keeps its digits.
Floats standardized(const Feature& feature, const Series& values, std::span<const uint32_t> places);

inline size_t padded(size_t frames) {
  return std::max<size_t>((frames + kernel_lanes - 1) / kernel_lanes, 1) * kernel_lanes;
}

}  // namespace pilot
