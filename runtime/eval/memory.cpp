#include "runtime/eval/memory.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "lang/ir/arithmetic.hpp"

namespace pilot {
namespace {

using Part = Memory::Part;

// A kind of window makes a part of one frame, joins two parts, and reads its value from one.
// Joining with `nothing` changes no bit.
struct Mean {
  static constexpr Part nothing{-0.0, 0};
  static Part of(double a, double /*b*/) { return std::isnan(a) ? Part{0, 0} : Part{a, 1}; }
  static Part join(Part older, Part newer) {
    return {older.value + newer.value, older.extra + newer.extra};
  }
  static double value(Part all) { return all.value / all.extra; }
};

// Chan's update adds only squares of differences, so a large offset cancels nothing.
struct Deviation {
  static constexpr Part nothing{};
  // An infinite value has no deviation, not even alone.
  static Part of(double a, double /*b*/) { return std::isnan(a) ? nothing : Part{a, 1, a - a}; }
  static Part join(Part older, Part newer) {
    if (older.extra == 0) return newer;
    if (newer.extra == 0) return older;
    const double count = older.extra + newer.extra;
    const double gap = newer.value - older.value;
    const double shift = gap * (newer.extra / count);
    return {older.value + shift, count, older.squares + newer.squares + gap * shift * older.extra};
  }
  static double value(Part all) { return std::sqrt(all.squares / all.extra); }
};

// With the missing values counted apart, a join is one instruction and no branch.
template <bool Highest>
struct Extreme {
  static constexpr Part nothing{Highest ? -infinity : infinity, 0};
  static Part of(double a, double /*b*/) { return std::isnan(a) ? nothing : Part{a, 1}; }
  static Part join(Part older, Part newer) {
    return {Highest ? std::max(older.value, newer.value) : std::min(older.value, newer.value),
            older.extra + newer.extra};
  }
  static double value(Part all) { return all.extra > 0 ? all.value : missing_value; }
};

struct AtHighest {
  static constexpr Part nothing{missing_value};
  static Part of(double a, double b) { return {a, b}; }
  static Part join(Part older, Part newer) {
    return newer.value > older.value || std::isnan(older.value) ? newer : older;
  }
  static double value(Part all) { return all.extra; }
};

}  // namespace

Memory::Memory(const Node& node)
    : op_(node.op),
      length_(node.index()),
      weight_(op_ == Op::Ema ? ema_weight(node) : 0),
      recent_{missing_value} {}

// Gives how many of the frames fit before the ring's end. The ring grows as it fills, so a long
// window over a short episode costs little; the slot after the last always holds nothing.
size_t Memory::make_room(size_t frames, Part nothing) {
  const size_t run = std::min(frames, length_ - next_);
  if (ring_.size() <= next_ + run) ring_.resize(next_ + run + 1, nothing);
  return run;
}

void Memory::delay(const double* a, double* out, size_t frames) {
  for (size_t done = 0; done < frames;) {
    const size_t run = make_room(frames - done, {missing_value});
    Part* slot = &ring_[next_];
    for (size_t i = done; i < done + run; ++i, ++slot) out[i] = std::exchange(slot->value, a[i]);
    done += run;
    next_ = next_ + run == length_ ? 0 : next_ + run;
  }
}

template <class Window>
void Memory::slide(const double* a, const double* b, double* out, size_t frames) {
  for (size_t done = 0; done < frames;) {
    const size_t run = make_room(frames - done, Window::nothing);
    Part recent = next_ == 0 ? Window::nothing : recent_;
    Part* slot = &ring_[next_];
    for (size_t i = done; i < done + run; ++i, ++slot) {
      const Part part = Window::of(a[i], b[i]);
      *slot = part;
      recent = Window::join(recent, part);
      out[i] = Window::value(Window::join(slot[1], recent));
    }
    recent_ = recent;
    done += run;
    next_ += run;
    if (next_ < length_) return;
    next_ = 0;
    Part later = Window::nothing;
    // Slot 0 is overwritten before it is read.
    while (--slot > ring_.data()) *slot = later = Window::join(*slot, later);
  }
}

void Memory::push(const double* a, const double* b, double* out, size_t frames) {
  switch (op_) {
    case Op::Lag: delay(a, out, frames); break;
    case Op::Mean: slide<Mean>(a, b, out, frames); break;
    case Op::Std: slide<Deviation>(a, b, out, frames); break;
    case Op::Highest: slide<Extreme<true>>(a, b, out, frames); break;
    case Op::Lowest: slide<Extreme<false>>(a, b, out, frames); break;
    case Op::AtHighest: slide<AtHighest>(a, b, out, frames); break;
    case Op::Ema: {
      double mean = recent_.value;
      for (size_t i = 0; i < frames; ++i) {
        if (!std::isnan(a[i])) mean = std::isnan(mean) ? a[i] : mean + weight_ * (a[i] - mean);
        out[i] = mean;
      }
      recent_.value = mean;
      break;
    }
    case Op::Held:
      for (size_t i = 0; i < frames; ++i)
        out[i] = recent_.extra = a[i] != 0 ? recent_.extra + 1 : 0;
      break;
    default: throw std::logic_error("not a primitive over time");
  }
}

}  // namespace pilot
