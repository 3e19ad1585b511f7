// From a clock's steps to the pace that gaps are told by, and from its stamps to frames.
#pragma once

#include <cmath>
#include <span>
#include <string>

#include "lang/ir/jitter.hpp"
#include "lang/ir/model.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

// An even sample of a clock's steps, however many there are.
class Steps {
 public:
  Steps() = default;
  explicit Steps(size_t most) : most_(most) {}

  void add(double step) {
    if (step == 0) {
      ++repeats_;
    } else if (++count_ <= most_) {
      sample_.push_back(step);
    } else if (const uint64_t place = (count_ * golden >> 32U) * count_ >> 32U; place < most_) {
      sample_[place] = step;
    }
  }

  size_t count() const { return count_; }  // of those above 0
  size_t repeats() const { return repeats_; }
  // Whether the stamps repeat because they have too few digits for the frames' rate.
  bool coarse() const { return 20 * repeats_ > count_; }
  // These need a count above 0.
  double quantile(double share) const;
  double usual() const;
  double share_between(double low, double high) const;

 private:
  static constexpr uint64_t golden = 0x9E3779B97F4A7C15U;
  size_t most_ = 255;
  size_t count_ = 0;
  size_t repeats_ = 0;
  Series sample_;
};

// The steps of one recording.
struct OwnSteps {
  std::string name;
  std::string file;
  const Steps* steps = nullptr;
};

// The program's pace, with what it leaves open taken from the steps; none if that is everything
// and there are none. Throws UserError if the data comes at another pace.
std::optional<Pace> find_pace(const Model& model, const Steps& all, std::span<const OwnSteps> each,
                              const Warn& warn);

// Follows one recording's clock. The exported C has the same steps, in the same order.
class Ticker {
 public:
  struct Tick {
    double time = 0;  // the stamp, moved on where stamps repeat
    bool restarts = false;
    bool repeats = false;
    size_t missing = 0;  // the frames in a short gap before this one
    double step = 0;     // between those
  };

  Tick tick(const Pace& pace, double stamp) {
    if (!std::isfinite(stamp)) {
      waited_ += 1;
      return {missing_value};
    }
    if (stamp == stamp_) {
      waited_ += 1;
      repeated_ = true;
      return {.time = time_ += pace.every, .repeats = true};
    }
    const double step = stamp - stamp_ - waited_ * pace.every;
    Tick tick{.restarts = stamp < stamp_ || step > pace.longest_gap()};
    if (tick.restarts) *this = {};
    const bool jitters =
        !pace.gap && step >= jitter::least * pace.every && step <= jitter::most * pace.every;
    uneven_ = jitters ? jitter::lasts : std::max(uneven_ - 1, 0);
    if (!tick.restarts &&
        step > (uneven_ > 0 ? jitter::longest * pace.every : pace.longest_step())) {
      const double steps = std::max(std::round(step / pace.every), 2.0);
      tick.missing = static_cast<size_t>(steps) - 1;
      tick.step = step / steps;
    }
    if (repeated_) offset_ = time_ + (tick.missing > 0 ? step : pace.every) - stamp;
    tick.time = time_ = stamp + offset_;
    stamp_ = stamp;
    waited_ = 0;
    repeated_ = false;
    return tick;
  }

 private:
  double stamp_ = missing_value;  // the latest
  double waited_ = 0;             // rows since it first stood
  bool repeated_ = false;
  int uneven_ = 0;  // for how many more steps
  double time_ = 0;
  double offset_ = 0;
};

// Such as "0.02 [s]".
std::string clock_time(const Model& model, double time);

}  // namespace pilot
