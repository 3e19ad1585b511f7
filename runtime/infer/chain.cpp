#include "runtime/infer/chain.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace pilot {

static Pack operator+(const Pack& a, const Pack& b) { return a.lanes + b.lanes; }
static Pack operator-(const Pack& a, const Pack& b) { return a.lanes - b.lanes; }
static Pack operator*(const Pack& a, const Pack& b) { return a.lanes * b.lanes; }
static Pack operator/(const Pack& a, const Pack& b) { return a.lanes / b.lanes; }
static void operator+=(Pack& a, const Pack& b) { a.lanes += b.lanes; }

namespace {

// The larger of x and 0, by its sign bit.
Pack positive(const Pack& x) {
  using Ints = int __attribute__((vector_size(64)));
  const auto bits = reinterpret_cast<Ints>(x.lanes);
  return reinterpret_cast<Pack::Lanes>(bits & ~(bits >> 31));
}

// Of a normal positive number, to 2e-6: its exponent, and a series in what is left.
Pack logarithm(const Pack& x) {
  using Ints = int __attribute__((vector_size(64)));
  const auto bits = reinterpret_cast<Ints>(x.lanes);
  const Ints exponent = (bits - 0x3F3504F3) >> 23;
  const auto rest = reinterpret_cast<Pack::Lanes>(bits - exponent * (1 << 23));
  const Pack::Lanes z = (rest - 1) / (rest + 1);
  return __builtin_convertvector(exponent, Pack::Lanes) * std::numbers::ln2_v<float> +
         z * (2 + z * z * (2.0F / 3 + z * z * 0.41F));
}

// The logarithm of a long product, for the price of multiplying.
template <class Real>
struct LogProduct {
  void times(double factor) {
    product *= factor;
    if (product < 1e-100) sum += std::log(std::exchange(product, 1));
  }
  double value() const { return sum + std::log(product); }

  double product = 1;
  double sum = 0;
};

template <>
struct LogProduct<Pack> {
  using Ints = int __attribute__((vector_size(64)));

  void times(const Pack& factor) {
    const auto bits = reinterpret_cast<Ints>(mantissa * factor.lanes);
    exponent += (bits >> 23) - 127;
    mantissa = reinterpret_cast<Pack::Lanes>((bits & 0x7FFFFF) | 0x3F800000);
  }
  double value() const {
    double product = 1;
    double twos = 0;
    for (int i = 0; i < 16; ++i) {
      product *= mantissa[i];
      twos += exponent[i];
    }
    return std::log(product) + twos * std::numbers::ln2;
  }

  Pack::Lanes mantissa = Pack::Lanes{} + 1;
  Ints exponent{};
};

// Both objectives walk the chain the same way, and differ in what they do at each frame.
template <class Real>
class Walk {
 public:
  explicit Walk(const Chain<Real>& chain) : chain_(chain), actions_(chain.actions) {
    // Kept from call to call, as fresh memory would cost more than the walk.
    thread_local std::vector<Real> memory;
    const size_t edges = chain.edges.size();
    memory.resize(std::max(memory.size(), 2 * actions_ + chain.steps * (actions_ + 1 + edges)));
    now_ = memory.data();
    other_ = now_ + actions_;
    beliefs_ = other_ + actions_;
    scales_ = beliefs_ + chain.steps * actions_;
    asked_ = scales_ + chain.steps;
  }

  // `observe(step, belief)` may change the belief.
  template <class Observe>
  void forward(double leak, Observe observe) {
    auto restart = chain_.restarts.begin();
    const auto restart_if_due = [&](size_t step, bool before_rules) {
      if (restart == chain_.restarts.end() || restart->step != step ||
          restart->before_rules != before_rules)
        return;
      for (size_t a = 0; a < actions_; ++a) now_[a] = now_[a] * restart->keep + restart->belief[a];
      ++restart;
    };
    const Real floor(leak);
    for (size_t a = 0; a < actions_; ++a) now_[a] = Real(a == 0 ? 1.0F : 0.0F);
    for (size_t step = 0; step < chain_.steps; ++step) {
      restart_if_due(step, true);
      for (size_t a = 0; a < actions_; ++a) other_[a] = Real{};
      advance(chain_.edges, step, now_, other_, asked_ + step * chain_.edges.size());
      for (size_t a = 0; a < actions_; ++a) now_[a] += other_[a];
      restart_if_due(step, false);
      for (size_t a = 0; a < actions_; ++a) now_[a] += floor;
      observe(step, now_);
      for (size_t a = 0; a < actions_; ++a) beliefs_[step * actions_ + a] = now_[a];
    }
  }

  // `observe(step, message)` takes the backward message across the frame's observation, and
  // `record(edge, step, fired, passed)` stores an edge's derivatives. `last` is the message at a
  // sequence's end.
  template <class Observe, class Record>
  void backward(double leak, float last, Observe observe, Record record) {
    auto restart = chain_.restarts.rbegin();
    Real ended{};  // 1 in the lanes whose sequence begins at this step
    const auto restart_if_due = [&](size_t step, bool before_rules) {
      if (restart == chain_.restarts.rend() || restart->step != step ||
          restart->before_rules != before_rules)
        return;
      for (size_t a = 0; a < actions_; ++a) now_[a] = now_[a] * restart->keep;
      ended += Real(1.0F) - restart->keep;
      ++restart;
    };
    const Real floor(leak);
    for (size_t a = 0; a < actions_; ++a) now_[a] = Real(last);
    for (size_t step = chain_.steps; step-- > 0;) {
      observe(step, now_);
      Real leaked{};
      for (size_t a = 0; a < actions_; ++a) leaked += now_[a] * floor;
      ended = Real{};
      restart_if_due(step, false);
      for (size_t a = 0; a < actions_; ++a) other_[a] = now_[a];
      const Real* asked = asked_ + step * chain_.edges.size();
      retreat(chain_.edges, step, other_, now_,
              [&](size_t i, const Real& fired, const Real& passed) {
                const Edge<Real>& edge = chain_.edges[i];
                if (edge.fired != nullptr) record(edge, step, asked[i] * fired, asked[i] * passed);
              });
      restart_if_due(step, true);
      const Real added = leaked * (Real(1.0F) - ended) + ended * Real(last);
      for (size_t a = 0; a < actions_; ++a) now_[a] += added;
    }
  }

  const Real* belief(size_t step) const { return beliefs_ + step * actions_; }
  Real& scale(size_t step) { return scales_[step]; }

 private:
  const Chain<Real>& chain_;
  size_t actions_;
  Real* now_;
  Real* other_;
  Real* beliefs_;
  Real* scales_;
  Real* asked_;
};

template <class Real>
double likelihood(const Chain<Real>& chain, bool backward) {
  const size_t actions = chain.actions;
  Walk<Real> walk(chain);
  LogProduct<Real> product;
  walk.forward(chain.leak, [&](size_t step, Real* belief) {
    Real sum{};
    for (size_t a = 0; a < actions; ++a) {
      belief[a] = belief[a] * chain.emission[step * actions + a];
      sum += belief[a];
    }
    product.times(sum);
    const Real scale = walk.scale(step) = Real(1.0F) / sum;
    for (size_t a = 0; a < actions; ++a) belief[a] = belief[a] * scale;
  });
  if (!backward) return product.value();

  walk.backward(
      chain.leak, 1,
      [&](size_t step, Real* message) {
        for (size_t a = 0; a < actions; ++a) {
          if (chain.occupancy != nullptr)
            chain.occupancy[step * actions + a] = walk.belief(step)[a] * message[a];
          message[a] = message[a] * chain.emission[step * actions + a] * walk.scale(step);
        }
      },
      [](const Edge<Real>& edge, size_t step, const Real& fired, const Real& passed) {
        edge.fired[step] += fired;
        edge.passed[step] += passed;
      });
  return product.value();
}

}  // namespace

double forward_backward(const Chain<double>& chain, bool backward) {
  return likelihood(chain, backward);
}

FOR_EACH_WIDTH double forward_backward(const Chain<Pack>& chain, bool backward) {
  return likelihood(chain, backward);
}

FOR_EACH_WIDTH double free_run(const Chain<Pack>& chain, double floor, bool backward) {
  const size_t actions = chain.actions;
  const Pack one(1.0F);
  const Pack least(static_cast<float>(floor));
  const Pack rest = one - least;
  Walk<Pack> walk(chain);
  Pack sum;
  walk.forward(0, [&](size_t step, const Pack* belief) {
    Pack weight(1e-30F);
    Pack hit;
    for (size_t a = 0; a < actions; ++a) {
      weight += chain.emission[step * actions + a];
      hit += chain.emission[step * actions + a] * belief[a];
    }
    sum += weight * logarithm(rest * hit / weight + least);
  });
  double value = 0;
  for (int lane = 0; lane < 16; ++lane) value += sum.lanes[lane];
  if (!backward) return value;

  walk.backward(
      0, 0,
      [&](size_t step, Pack* message) {
        // Only its differences count, so it is centred to keep their digits.
        Pack mean;
        for (size_t a = 0; a < actions; ++a) {
          const Pack& belief = walk.belief(step)[a];
          message[a] += chain.emission[step * actions + a] * rest / (rest * belief + least);
          mean += belief * message[a];
        }
        for (size_t a = 0; a < actions; ++a) message[a] = message[a] - mean;
      },
      [](const Edge<Pack>& edge, size_t step, const Pack& fired, const Pack& passed) {
        const Pack tiny(1e-30F);
        const Pack& p = edge.fires[step];
        const Pack& q = edge.passes[step];
        const Pack advantage = fired / (p + tiny) - passed / (q + tiny);
        edge.fired[step] += p * positive(advantage);
        edge.passed[step] += q * positive(Pack() - advantage);
      });
  return value;
}

}  // namespace pilot
