// What a primitive over time remembers of one episode.
#pragma once

#include <vector>

#include "lang/ir/graph.hpp"

namespace pilot {

// A window costs the same whatever its length, and nothing is ever subtracted from a sum. Values
// fill a ring while `recent_` gathers them. When the ring is full it is folded from the back, so
// that slot i stands for all the values from i on. A window is then one slot joined with `recent_`.
class Memory {
 public:
  // What is kept of a stretch of frames.
  struct Part {
    double value = 0;
    double extra = 0;    // a count, or AtHighest's second argument
    double squares = 0;  // of the deviations from the mean
  };

  explicit Memory(const Node& node);

  // A Lag's value on this frame, which is known before its argument is.
  double delayed() const { return next_ < ring_.size() ? ring_[next_].value : missing_value; }

  // Takes the arguments on the next frames, and gives the values there.
  void push(const double* a, const double* b, double* out, size_t frames);

  double push(double a) {
    double out = 0;
    push(&a, &a, &out, 1);
    return out;
  }

 private:
  size_t make_room(size_t frames, Part nothing);
  void delay(const double* a, double* out, size_t frames);
  template <class Window>
  void slide(const double* a, const double* b, double* out, size_t frames);

  Op op_;
  size_t length_;
  double weight_;  // of an Ema's newest value
  size_t next_ = 0;
  Part recent_;
  std::vector<Part> ring_;
};

}  // namespace pilot
