// The values of features on a table.
#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <unordered_map>

#include "jit/kernel.hpp"
#include "runtime/data/table.hpp"
#include "synth/features/feature.hpp"

namespace pilot {

// Keeps what was computed last, up to a size. What it holds never changes a result.
template <class Values>
class ColumnCache {
 public:
  explicit ColumnCache(size_t most_bytes) : most_bytes_(most_bytes) {}

  template <class Compute>
  std::shared_ptr<const Values> get(const Feature* feature, Compute compute) {
    std::unique_lock lock(mutex_);
    if (const auto found = kept_.find(feature); found != kept_.end()) return found->second;
    lock.unlock();
    auto values = std::make_shared<const Values>(compute());
    lock.lock();
    if (kept_.emplace(feature, values).second) arrivals_.push_back(feature);
    while (arrivals_.size() > 1 &&
           arrivals_.size() * values->size() * sizeof(values->front()) > most_bytes_) {
      kept_.erase(arrivals_.front());
      arrivals_.pop_front();
    }
    return values;
  }

 private:
  size_t most_bytes_;
  std::mutex mutex_;
  std::unordered_map<const Feature*, std::shared_ptr<const Values>> kept_;
  std::deque<const Feature*> arrivals_;
};

// Whole columns. Safe to share between threads.
class FeatureValues {
 public:
  FeatureValues(const Table& table, std::vector<double> parameters);

  const Table& table() const { return table_; }
  std::shared_ptr<const Series> whole(const Feature& feature);

 private:
  const Table& table_;
  std::vector<double> parameters_;
  ColumnCache<Series> given_;
  ColumnCache<Series> derived_;
};

// Some frames, on which a pointwise feature costs only those frames. For one thread.
class Sample {
 public:
  Sample(FeatureValues& source, std::span<const uint32_t> frames)
      : source_(source), frames_(frames) {}

  Series values(const Feature& feature);
  // Centred and scaled before narrowing, so that a timestamp keeps its digits, and padded.
  Floats standardized(const Feature& feature);

 private:
  const Series& argument(const Feature& feature);

  FeatureValues& source_;
  std::span<const uint32_t> frames_;
  std::unordered_map<const Feature*, Series> arguments_;
};

// No standardized value lies beyond this.
inline constexpr double farthest = 1e7;

inline size_t padded(size_t frames) {
  return std::max<size_t>((frames + kernel_lanes - 1) / kernel_lanes, 1) * kernel_lanes;
}

}  // namespace pilot
