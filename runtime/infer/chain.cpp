#include "runtime/infer/chain.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "lang/ir/graph.hpp"
#include "runtime/infer/sweep.hpp"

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
struct LogProduct {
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
class Walk {
 public:
  explicit Walk(const Chain<Pack>& chain) : chain_(chain), actions_(chain.actions) {
    // Kept from call to call, as fresh memory would cost more than the walk.
    thread_local std::vector<Pack> memory;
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
    const Pack floor(static_cast<float>(leak));
    for (size_t a = 0; a < actions_; ++a) now_[a] = Pack(a == 0 ? 1.0F : 0.0F);
    for (size_t step = 0; step < chain_.steps; ++step) {
      restart_if_due(step, true);
      for (size_t a = 0; a < actions_; ++a) other_[a] = Pack{};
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
    Pack ended{};  // 1 in the lanes whose sequence begins at this step
    const auto restart_if_due = [&](size_t step, bool before_rules) {
      if (restart == chain_.restarts.rend() || restart->step != step ||
          restart->before_rules != before_rules)
        return;
      for (size_t a = 0; a < actions_; ++a) now_[a] = now_[a] * restart->keep;
      ended += Pack(1.0F) - restart->keep;
      ++restart;
    };
    const Pack floor(static_cast<float>(leak));
    for (size_t a = 0; a < actions_; ++a) now_[a] = Pack(last);
    for (size_t step = chain_.steps; step-- > 0;) {
      observe(step, now_);
      Pack leaked{};
      for (size_t a = 0; a < actions_; ++a) leaked += now_[a] * floor;
      ended = Pack{};
      restart_if_due(step, false);
      for (size_t a = 0; a < actions_; ++a) other_[a] = now_[a];
      const Pack* asked = asked_ + step * chain_.edges.size();
      retreat(chain_.edges, step, other_, now_,
              [&](size_t i, const Pack& fired, const Pack& passed) {
                const Edge<Pack>& edge = chain_.edges[i];
                if (edge.fired != nullptr) record(edge, step, asked[i] * fired, asked[i] * passed);
              });
      restart_if_due(step, true);
      const Pack added = leaked * (Pack(1.0F) - ended) + ended * Pack(last);
      for (size_t a = 0; a < actions_; ++a) now_[a] += added;
    }
  }

  const Pack* belief(size_t step) const { return beliefs_ + step * actions_; }
  Pack& scale(size_t step) { return scales_[step]; }

 private:
  const Chain<Pack>& chain_;
  size_t actions_;
  Pack* now_;
  Pack* other_;
  Pack* beliefs_;
  Pack* scales_;
  Pack* asked_;
};

double likelihood(const Chain<Pack>& chain, bool backward) {
  const size_t actions = chain.actions;
  Walk walk(chain);
  LogProduct product;
  walk.forward(chain.leak, [&](size_t step, Pack* belief) {
    Pack sum{};
    for (size_t a = 0; a < actions; ++a) {
      belief[a] = belief[a] * chain.emission[step * actions + a];
      sum += belief[a];
    }
    product.times(sum);
    const Pack scale = walk.scale(step) = Pack(1.0F) / sum;
    for (size_t a = 0; a < actions; ++a) belief[a] = belief[a] * scale;
  });
  if (!backward) return product.value();

  walk.backward(
      chain.leak, 1,
      [&](size_t step, Pack* message) {
        for (size_t a = 0; a < actions; ++a) {
          if (chain.occupancy != nullptr)
            chain.occupancy[step * actions + a] = walk.belief(step)[a] * message[a];
          message[a] = message[a] * chain.emission[step * actions + a] * walk.scale(step);
        }
      },
      [](const Edge<Pack>& edge, size_t step, const Pack& fired, const Pack& passed) {
        edge.fired[step] += fired;
        edge.passed[step] += passed;
      });
  return product.value();
}

// It overwrites the factors.
FOR_EACH_WIDTH double log_product(double* factors, size_t count) {
  if (sum_of(count, [&](size_t t) { return factors[t] > 0 ? 0.0 : 1.0; }) > 0) return -infinity;
  quick_log(factors, factors, count);
  return sum_of(count, [&](size_t t) { return factors[t]; });
}

}  // namespace

double forward_backward(const Chain<double>& chain, bool backward) {
  const size_t actions = chain.actions;
  // Kept from call to call, as fresh memory would cost more than the sweeps.
  thread_local Series memory;
  const bool keeps = backward && chain.occupancy != nullptr;
  memory.resize(std::max(memory.size(), chain.steps * (keeps ? 1 : actions + 1)));
  double* evidence = memory.data();
  double* beliefs = keeps ? chain.occupancy : evidence + chain.steps;
  Matrices matrices(actions, chain.edges, chain.leak);
  Series first(actions);
  first[0] = 1;
  Sweep sweep{.first = first, .moves_first = true};
  for (size_t i = 0; i <= chain.restarts.size(); ++i) {
    const size_t at = sweep.begin;
    sweep.frames = (i < chain.restarts.size() ? chain.restarts[i].step : chain.steps) - at;
    sweep.emission = chain.emission + at * actions;
    sweep.beliefs = beliefs + at * actions;
    sweep.evidence = evidence + at;
    sweep_forward(matrices, sweep);
    if (backward) sweep_backward(matrices, sweep, true);
    if (i == chain.restarts.size()) break;
    const Chain<double>::Restart& restart = chain.restarts[i];
    sweep = {.begin = restart.step, .first = restart.belief, .moves_first = restart.before_rules};
  }
  if (backward) matrices.settle();
  return log_product(evidence, chain.steps);
}

FOR_EACH_WIDTH double forward_backward(const Chain<Pack>& chain, bool backward) {
  return likelihood(chain, backward);
}

FOR_EACH_WIDTH double free_run(const Chain<Pack>& chain, double floor, bool backward) {
  const size_t actions = chain.actions;
  const Pack one(1.0F);
  const Pack least(static_cast<float>(floor));
  const Pack rest = one - least;
  Walk walk(chain);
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
