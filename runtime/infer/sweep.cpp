#include "runtime/infer/sweep.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "lang/syntax/limits.hpp"
#include "runtime/eval/vectors.hpp"

namespace pilot {
namespace {

using Strip = Matrices::Strip;

constexpr size_t chunk = Matrices::chunk;

// A belief is rescaled only once its sum is under the first or over its inverse, which keeps a
// division out of the recurrence. What then underflows is far below the second, the least share
// that counts as known.
constexpr double least_sum = 1e-30;
constexpr double least_share = 1e-100;

bool is_in_range(double sum) { return sum >= least_sum && sum <= 1 / least_sum; }

// A few actions, whose numbers stay in registers.
template <size_t Actions>
struct Few {
  using Row = std::array<double, Actions>;

  static constexpr size_t size() { return Actions; }
  void ahead(size_t t, const Row& now, Row& next) const { multiply(t, Actions, 1, now, next); }
  void back(size_t t, const Row& later, Row& now) const { multiply(t, 1, Actions, later, now); }

  void multiply(size_t t, size_t down, size_t across, const Row& in, Row& out) const {
    for (size_t b = 0; b < Actions; ++b) {
      out[b] = in[0] * whole[b * across][t];
      for (size_t a = 1; a < Actions; ++a) out[b] += in[a] * whole[a * down + b * across][t];
    }
  }

  const Strip* whole;
};

struct Many {
  using Row = std::array<double, limits::actions>;

  size_t size() const { return of.actions; }

  void ahead(size_t t, const Row& now, Row& next) const {
    Row reaching;
    for (size_t a = 0; a < size(); ++a) reaching[a] = now[a] * of.reach[a][t];
    multiply(of.rest, reaching, next);
    const double leaked = of.leak * sum_of(size(), [&](size_t a) { return now[a]; });
    for (size_t a = 0; a < size(); ++a) next[a] += leaked;
    for (size_t e = 0; e < of.leading.size(); ++e)
      next[of.leading[e].to] += now[of.leading[e].from] * of.shares[e][t];
  }

  void back(size_t t, const Row& later, Row& now) const {
    multiply(of.rest_transposed, later, now);
    const double leaked = of.leak * sum_of(size(), [&](size_t a) { return later[a]; });
    for (size_t a = 0; a < size(); ++a) now[a] = now[a] * of.reach[a][t] + leaked;
    for (size_t e = 0; e < of.leading.size(); ++e)
      now[of.leading[e].from] += later[of.leading[e].to] * of.shares[e][t];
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

bool resumes(const Sweep& sweep) { return sweep.carry != nullptr && !sweep.carry->belief.empty(); }

// Frames of one chunk. Only the recurrence goes frame by frame; all else runs in vectors.
struct Part {
  Part(const Sweep& sweep, size_t at, size_t actions)
      : frames(std::min(chunk, sweep.frames - at)),
        moved_from(at == 0 && !sweep.moves_first && !resumes(sweep) ? 1 : 0),
        beliefs(sweep.beliefs + at * actions),
        evidence(sweep.evidence + at) {
    static const Series ones(chunk * limits::actions, 1);
    emission = sweep.emission == nullptr ? ones.data() : sweep.emission + at * actions;
  }

  size_t frames;
  size_t moved_from;  // the first on which the rules apply
  const double* emission;
  double* beliefs;
  double* evidence;
};

// Leaves each frame's prediction in `beliefs`, at the scale that `evidence` gives.
template <class Actions>
void predict(const Actions actions, const Part part, double* carried, double& carried_sum,
             double leak) {
  const size_t count = actions.size();
  typename Actions::Row belief{};
  typename Actions::Row next{};
  for (size_t a = 0; a < count; ++a) belief[a] = carried[a];
  double sum = carried_sum;
  const auto weigh = [&](size_t t) {
    for (size_t a = 0; a < count; ++a) belief[a] = next[a] * part.emission[t * count + a];
    for (size_t a = 0; a < count; ++a) part.beliefs[t * count + a] = next[a];
    part.evidence[t] = sum;
    sum = belief[0];
    for (size_t a = 1; a < count; ++a) sum += belief[a];
  };
  size_t t = 0;
  if (part.moved_from > 0) {
    for (size_t a = 0; a < count; ++a) next[a] = belief[a] + leak;
    weigh(t++);
  }
  while (t < part.frames) {
    if (!is_in_range(sum)) {
      for (size_t a = 0; a < count; ++a) belief[a] /= sum;
      sum = 1;
    }
    for (; t < part.frames && is_in_range(sum); weigh(t++)) actions.ahead(t, belief, next);
  }
  for (size_t a = 0; a < count; ++a) carried[a] = belief[a];
  carried_sum = sum;
}

// Whether each predicted share that is too small to be known is one that no rule can give.
// `earlier` is the prediction for the frame before the part.
template <class Actions>
bool are_known(const Actions actions, const Part part, const double* earlier) {
  const size_t count = actions.size();
  const auto is_small = [&](size_t t, size_t a) {
    return part.beliefs[t * count + a] < least_share * part.evidence[t];
  };
  size_t small = 0;
  for (size_t t = 0; t < part.frames; ++t) {
    for (size_t a = 0; a < count; ++a) small += is_small(t, a) ? 1 : 0;
  }
  for (size_t t = part.moved_from; t < part.frames && small > 0; ++t) {
    const double* before = t > 0 ? part.beliefs + (t - 1) * count : earlier;
    typename Actions::Row possible{};
    typename Actions::Row reached{};
    for (size_t a = 0; a < count; ++a) possible[a] = before[a] > 0 ? 1 : 0;
    actions.ahead(t, possible, reached);
    for (size_t a = 0; a < count; ++a) {
      if (reached[a] > 0 && is_small(t, a)) return false;
    }
  }
  return true;
}

// From predictions to beliefs. Gives the number of frames that were all but impossible.
size_t normalize(const auto actions, size_t frames, const double* __restrict emission,
                 double* __restrict beliefs, double* __restrict evidence) {
  const size_t count = actions.size();
  size_t unlikely = 0;
  for (size_t t = 0; t < frames; ++t) {
    const auto joint = [&](size_t a) { return beliefs[t * count + a] * emission[t * count + a]; };
    double sum = joint(0);
    for (size_t a = 1; a < count; ++a) sum += joint(a);
    const double scale = 1 / sum;
    for (size_t a = 0; a < count; ++a) beliefs[t * count + a] = joint(a) * scale;
    evidence[t] = sum / evidence[t];
    unlikely += evidence[t] >= least_share ? 0 : 1;
  }
  return unlikely;
}

template <class Actions>
bool forward(Matrices& matrices, const Actions actions, const Sweep& sweep) {
  const size_t count = actions.size();
  typename Actions::Row earlier{};
  typename Actions::Row belief{};
  std::ranges::copy(resumes(sweep) ? sweep.carry->prediction : sweep.first, earlier.begin());
  std::ranges::copy(resumes(sweep) ? sweep.carry->belief : sweep.first, belief.begin());
  double sum = resumes(sweep) ? sweep.carry->sum : 1;
  bool enough = matrices.leak == 0;
  for (size_t at = 0; at < sweep.frames; at += chunk) {
    const Part part(sweep, at, count);
    matrices.load(sweep.begin + at, part.frames);
    predict(actions, part, belief.data(), sum, matrices.leak);
    enough = enough && are_known(actions, part, earlier.data());
    std::copy_n(part.beliefs + (part.frames - 1) * count, count, earlier.begin());
    enough &= normalize(actions, part.frames, part.emission, part.beliefs, part.evidence) == 0;
  }
  if (sweep.carry != nullptr) {
    *sweep.carry = {
        {belief.data(), belief.data() + count}, sum, {earlier.data(), earlier.data() + count}};
  }
  return enough;
}

// Sets what turns a message into a worth, and copies the belief that each frame's rules were tried
// on. The worth of an action that is out of reach could overflow, so it has none.
void prepare(const auto actions, const Part part, const double* first, Strip* __restrict factors,
             Strip* __restrict befores) {
  const size_t count = actions.size();
  for (size_t a = 0; a < count; ++a) befores[a][0] = part.moved_from > 0 ? 0 : first[a];
  for (size_t t = 0; t < part.frames; ++t) {
    const double scale = 1 / part.evidence[t];
    for (size_t a = 0; a < count; ++a) {
      const double factor = part.emission[t * count + a] * scale;
      const double belief = part.beliefs[t * count + a];
      factors[a][t] = belief > 0 ? factor : 0;
      befores[a][t + 1] = belief;
    }
  }
}

// Turns the factors into worths, and takes the message to the frame before the part.
template <class Actions>
void look_back(const Actions actions, const Part part, Strip* worths, double* carried) {
  const size_t count = actions.size();
  typename Actions::Row message{};
  typename Actions::Row worth{};
  for (size_t a = 0; a < count; ++a) message[a] = carried[a];
  for (size_t t = part.frames; t-- > 0;) {
    for (size_t a = 0; a < count; ++a) worth[a] = message[a] * worths[a][t];
    for (size_t a = 0; a < count; ++a) worths[a][t] = worth[a];
    for (size_t a = 0; a < count; ++a) part.beliefs[t * count + a] *= message[a];
    actions.back(t, worth, message);
  }
  for (size_t a = 0; a < count; ++a) carried[a] = message[a];
}

void backward(Matrices& matrices, const auto actions, const Sweep& sweep, bool credit) {
  const size_t count = actions.size();
  Series message(count, 1);
  std::vector<Strip> befores(count);
  std::vector<Strip> worths(count);
  for (size_t at = (sweep.frames + chunk - 1) / chunk * chunk; at > 0;) {
    const Part part(sweep, at -= chunk, count);
    matrices.load(sweep.begin + at, part.frames);
    prepare(actions, part, at > 0 ? part.beliefs - count : sweep.first.data(), worths.data(),
            befores.data());
    look_back(actions, part, worths.data(), message.data());
    if (credit) matrices.credit(sweep.begin + at, part.frames, befores, worths);
  }
}

auto with_actions(const Matrices& matrices, auto use) {
  static_assert(Matrices::small == 4);
  switch (matrices.actions) {
    case 1: return use(Few<1>{matrices.whole.data()});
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
