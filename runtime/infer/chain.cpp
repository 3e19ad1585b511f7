#include "runtime/infer/chain.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

// One binary holds the code for each width of vector, and the loader picks the host's.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_ADDRESS__)
#define FOR_EACH_WIDTH __attribute__((target_clones("avx512f", "avx2", "default"), flatten))
#else
#define FOR_EACH_WIDTH
#endif

namespace pilot {

static Pack operator+(const Pack& a, const Pack& b) { return a.lanes + b.lanes; }
static Pack operator-(const Pack& a, const Pack& b) { return a.lanes - b.lanes; }
static Pack operator*(const Pack& a, const Pack& b) { return a.lanes * b.lanes; }
static Pack operator/(const Pack& a, const Pack& b) { return a.lanes / b.lanes; }
static void operator+=(Pack& a, const Pack& b) { a.lanes += b.lanes; }

namespace {

double total(double value) { return value; }
double total(const Pack& pack) {
  double sum = 0;
  for (int i = 0; i < 16; ++i) sum += pack.lanes[i];
  return sum;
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

  // `observe(step, worth)` takes the worth of each action back across the frame's observation.
  // `record(target, value)` stores a derivative. `last` is the worth at a sequence's end.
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
                if (edge.fired == nullptr) return;
                record(edge.fired[step], asked[i] * fired);
                record(edge.passed[step], asked[i] * passed);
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
      [&](size_t step, Real* worth) {
        for (size_t a = 0; a < actions; ++a) {
          if (chain.occupancy != nullptr)
            chain.occupancy[step * actions + a] = walk.belief(step)[a] * worth[a];
          worth[a] = worth[a] * chain.emission[step * actions + a] * walk.scale(step);
        }
      },
      [](Real& target, const Real& value) { target = value; });
  return product.value();
}

template <class Real>
double agreement(const Chain<Real>& chain, const Goal<Real>& goal, bool backward) {
  const size_t actions = chain.actions;
  Walk<Real> walk(chain);
  const auto each_error = [&](size_t step, const Real* belief, auto use) {
    const Real* wanted = goal.belief + step * actions;
    Real counts{};
    for (size_t a = 0; a < actions; ++a) counts += wanted[a];
    for (size_t a = 0; a < actions; ++a) {
      const Real error = belief[a] * counts - wanted[a];
      use(a, error, error * Real(goal.cost[a]));
    }
  };
  Real cost{};
  walk.forward(0, [&](size_t step, const Real* belief) {
    each_error(step, belief,
               [&](size_t, const Real& error, const Real& weighted) { cost += error * weighted; });
  });
  if (!backward) return -total(cost);
  walk.backward(
      0, 0,
      [&](size_t step, Real* worth) {
        each_error(step, walk.belief(step), [&](size_t a, const Real&, const Real& weighted) {
          worth[a] = worth[a] - weighted - weighted;
        });
        if (step == 0 && goal.first_worth != nullptr) std::copy_n(worth, actions, goal.first_worth);
      },
      [](Real& target, const Real& value) { target += value; });
  return -total(cost);
}

}  // namespace

double forward_backward(const Chain<double>& chain, bool backward) {
  return likelihood(chain, backward);
}

FOR_EACH_WIDTH double forward_backward(const Chain<Pack>& chain, bool backward) {
  return likelihood(chain, backward);
}

double free_run(const Chain<double>& chain, const Goal<double>& goal, bool backward) {
  return agreement(chain, goal, backward);
}

FOR_EACH_WIDTH double free_run(const Chain<Pack>& chain, const Goal<Pack>& goal, bool backward) {
  return agreement(chain, goal, backward);
}

}  // namespace pilot
