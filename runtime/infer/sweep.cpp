#include "runtime/infer/sweep.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "lang/syntax/limits.hpp"
#include "runtime/eval/vectors.hpp"

namespace pilot {
namespace {

constexpr size_t chunk = Matrices::chunk;
constexpr size_t stride = Matrices::stride;

// A belief is rescaled only once its sum is under the first, which keeps a division out of the
// recurrence. What then underflows is far below the second, the least share that counts as known.
constexpr double least_sum = 1e-30;
constexpr double least_share = 1e-100;

// A few actions, whose numbers stay in registers.
template <size_t Actions>
struct Few {
  using Row = std::array<double, Actions>;

  static constexpr size_t size() { return Actions; }
  void ahead(size_t t, const Row& now, Row& next) const { multiply(t, Actions, 1, now, next); }
  void back(size_t t, const Row& later, Row& now) const { multiply(t, 1, Actions, later, now); }

  void multiply(size_t t, size_t down, size_t across, const Row& in, Row& out) const {
    for (size_t b = 0; b < Actions; ++b) {
      out[b] = in[0] * whole[b * across * stride + t];
      for (size_t a = 1; a < Actions; ++a)
        out[b] += in[a] * whole[(a * down + b * across) * stride + t];
    }
  }

  const double* whole;
};

struct Many {
  using Row = std::array<double, limits::actions>;

  size_t size() const { return of.actions; }

  void ahead(size_t t, const Row& now, Row& next) const {
    Row reaching;
    for (size_t a = 0; a < size(); ++a) reaching[a] = now[a] * of.reach[a * stride + t];
    multiply(of.rest, reaching, next);
    const double leaked = of.leak * sum_of(size(), [&](size_t a) { return now[a]; });
    for (size_t a = 0; a < size(); ++a) next[a] += leaked;
    for (size_t e = 0; e < of.leading.size(); ++e)
      next[of.leading[e].to] += now[of.leading[e].from] * of.shares[e * stride + t];
  }

  void back(size_t t, const Row& later, Row& now) const {
    multiply(of.rest_transposed, later, now);
    const double leaked = of.leak * sum_of(size(), [&](size_t a) { return later[a]; });
    for (size_t a = 0; a < size(); ++a) now[a] = now[a] * of.reach[a * stride + t] + leaked;
    for (size_t e = 0; e < of.leading.size(); ++e)
      now[of.leading[e].from] += later[of.leading[e].to] * of.shares[e * stride + t];
  }

  void multiply(const Series& matrix, const Row& in, Row& out) const {
    if (!of.switches_at_rest) {
      std::copy_n(in.begin(), size(), out.begin());
      return;
    }
    using Four = double __attribute__((vector_size(32)));
    for (size_t b = 0; b < of.width; b += 8) {
      std::array<Four, 2> sums{};
      for (size_t a = 0; a < size(); ++a) {
        for (size_t half = 0; half < 2; ++half) {
          Four row;
          std::memcpy(&row, &matrix[a * of.width + b + 4 * half], sizeof row);
          sums[half] += in[a] * row;
        }
      }
      std::memcpy(&out[b], sums.data(), sizeof sums);
    }
  }

  const Matrices& of;
};

constexpr auto ones = [] {
  std::array<double, limits::actions> all{};
  all.fill(1);
  return all;
}();

const double* emission_at(const Sweep& sweep, size_t frame, size_t actions) {
  return sweep.emission == nullptr ? ones.data() : sweep.emission + frame * actions;
}

template <class Actions>
bool forward(Matrices& matrices, const Actions actions, const Sweep sweep) {
  const size_t count = actions.size();
  typename Actions::Row belief{};
  typename Actions::Row next{};
  for (size_t a = 0; a < count; ++a) belief[a] = sweep.first[a];
  auto possible = belief;  // above 0 for each action that the frame before may have been in
  bool enough = matrices.leak == 0;
  double sum = 1;
  for (size_t at = 0; at < sweep.frames; at += chunk) {
    const size_t frames = std::min(chunk, sweep.frames - at);
    matrices.load(sweep.begin + at, frames);
    for (size_t t = 0; t < frames; ++t) {
      const size_t frame = at + t;
      if (frame > 0 || sweep.moves_first) {
        actions.ahead(t, belief, next);
      } else {
        for (size_t a = 0; a < count; ++a) next[a] = belief[a] + matrices.leak;
      }
      if (enough) {
        bool small = false;
        for (size_t a = 0; a < count; ++a) small |= next[a] < least_share * sum;
        if (small && (frame > 0 || sweep.moves_first)) {
          // A share that small must be one that no rule can give.
          for (size_t a = 0; a < count; ++a) belief[a] = possible[a] > 0 ? 1 : 0;
          actions.ahead(t, belief, possible);
          for (size_t a = 0; a < count; ++a)
            enough &= possible[a] == 0 || next[a] >= least_share * sum;
        }
        for (size_t a = 0; a < count; ++a) possible[a] = next[a];
      }
      const double* emission = emission_at(sweep, frame, count);
      const double before = sum;
      for (size_t a = 0; a < count; ++a) belief[a] = next[a] * emission[a];
      sum = belief[0];
      for (size_t a = 1; a < count; ++a) sum += belief[a];
      sweep.evidence[frame] = sum / before;
      enough &= sum >= least_share * before;
      const double scale = 1 / sum;
      for (size_t a = 0; a < count; ++a) sweep.beliefs[frame * count + a] = belief[a] * scale;
      if (sum >= least_sum) [[likely]]
        continue;
      for (size_t a = 0; a < count; ++a) belief[a] *= scale;
      sum = 1;
    }
  }
  return enough;
}

template <class Actions>
void backward(Matrices& matrices, const Actions actions, const Sweep sweep, bool credit) {
  const size_t count = actions.size();
  typename Actions::Row message{};
  typename Actions::Row worth{};
  for (size_t a = 0; a < count; ++a) message[a] = 1;
  Series befores(credit ? count * stride : 0);
  Series worths(befores.size());
  for (size_t end = sweep.frames; end > 0;) {
    const size_t at = (end - 1) / chunk * chunk;
    matrices.load(sweep.begin + at, end - at);
    for (size_t frame = end; frame-- > at;) {
      const double* emission = emission_at(sweep, frame, count);
      double* belief = sweep.beliefs + frame * count;
      const double scale = 1 / sweep.evidence[frame];
      for (size_t a = 0; a < count; ++a) {
        // The worth of an action that is out of reach could overflow.
        const double factor = emission[a] * scale;
        worth[a] = message[a] * (belief[a] > 0 ? factor : 0);
        belief[a] *= message[a];
      }
      actions.back(frame - at, worth, message);
      if (!credit) continue;
      const double* before = frame > 0 ? belief - count : sweep.first.data();
      for (size_t a = 0; a < count; ++a) {
        befores[a * stride + frame - at] = frame > 0 || sweep.moves_first ? before[a] : 0;
        worths[a * stride + frame - at] = worth[a];
      }
    }
    if (credit) matrices.credit(sweep.begin + at, end - at, befores.data(), worths.data());
    end = at;
  }
}

auto with_actions(const Matrices& matrices, auto use) {
  static_assert(Matrices::small == 4);
  switch (matrices.actions) {
    case 2: return use(Few<2>{matrices.whole.data()});
    case 3: return use(Few<3>{matrices.whole.data()});
    case 4: return use(Few<4>{matrices.whole.data()});
    default: return use(Many{matrices});
  }
}

}  // namespace

FOR_EACH_WIDTH bool sweep_forward(Matrices& matrices, const Sweep& sweep) {
  return with_actions(matrices, [&](auto actions) { return forward(matrices, actions, sweep); });
}

FOR_EACH_WIDTH void sweep_backward(Matrices& matrices, const Sweep& sweep, bool credit) {
  with_actions(matrices, [&](auto actions) { backward(matrices, actions, sweep, credit); });
}

}  // namespace pilot
