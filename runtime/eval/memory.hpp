// What a primitive over time remembers of one episode.
#pragma once

#include <cmath>
#include <vector>

#include "lang/ir/graph.hpp"

namespace pilot {

// A window costs the same whatever its length, and nothing is ever subtracted from a sum. Values
// fill a ring while `recent_` gathers them. When the ring is full it is folded from the back, so
// that slot i stands for all the values from i on. A window is then one slot joined with `recent_`.
class Memory {
 public:
  explicit Memory(const Node& node) : op_(node.op), length_(node.index()) {}

  // A Lag's value on this frame, which is known before its argument is.
  double delayed() const { return ring_.size() < length_ ? missing_value : ring_[next_].value; }

  // Takes this frame's arguments, and gives this frame's value.
  double push(double a, double b = 0) {
    if (op_ == Op::Held) return recent_.extra = a != 0 ? recent_.extra + 1 : 0;
    if (op_ == Op::Lag) {
      const double old = delayed();
      store({a, 0});
      return old;
    }
    const Part part = op_ != Op::Mean ? Part{a, b} : std::isnan(a) ? Part{0, 0} : Part{a, 1};
    recent_ = next_ == 0 ? part : join(recent_, part);
    store(part);
    if (next_ == 0) {
      for (size_t i = length_ - 1; i > 0; --i) ring_[i - 1] = join(ring_[i - 1], ring_[i]);
    }
    const Part all = next_ == 0 || ring_.size() < length_ ? recent_ : join(ring_[next_], recent_);
    if (op_ == Op::Mean) return all.value / all.extra;
    return op_ == Op::AtHighest ? all.extra : all.value;
  }

 private:
  struct Part {
    double value = 0;
    double extra = 0;  // a count, or AtHighest's second argument
  };

  Part join(Part older, Part newer) const {
    if (op_ == Op::Mean) return {older.value + newer.value, older.extra + newer.extra};
    const bool better = op_ == Op::Lowest ? newer.value < older.value : newer.value > older.value;
    return better || std::isnan(older.value) ? newer : older;
  }

  // The ring grows as it fills, so a long window over a short episode costs little.
  void store(Part part) {
    if (ring_.size() < length_) {
      ring_.push_back(part);
    } else {
      ring_[next_] = part;
    }
    next_ = next_ + 1 == length_ ? 0 : next_ + 1;
  }

  Op op_;
  size_t length_;
  size_t next_ = 0;
  Part recent_;
  std::vector<Part> ring_;
};

}  // namespace pilot
