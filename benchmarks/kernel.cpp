// bench_kernel [HMMLEARN_NS]: the loss-and-gradient kernel beside a scalar libm loop over the same
// formula, and forward-backward, each on one thread and on synthetic frames.
#include <fmt/core.h>

#include <chrono>
#include <cmath>

#include "runtime/infer/chain.hpp"
#include "runtime/infer/replay.hpp"
#include "synth/objective/shapes.hpp"
#include "synth/random.hpp"

using namespace pilot;

namespace {

constexpr size_t frames = 8192;

// The best of several runs, since other work only ever slows one.
double nanoseconds_a_frame(const std::function<void()>& work) {
  double best = infinity;
  for (int run = 0; run < 200; ++run) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(
        best,
        std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count());
  }
  return best / frames;
}

Floats random_column(Random& random, double low, double high) {
  Floats column(frames);
  for (float& value : column) value = static_cast<float>(low + (high - low) * random.uniform());
  return column;
}

// `x0 > t0 soft w0 and x1 > …`, as one would write it by hand.
double scalar_loop(const std::vector<Token>& tests, const std::vector<Floats>& x,
                   const Floats& fired, const Floats& passed, std::vector<Slope>& slopes) {
  double sum = 0;
  std::ranges::fill(slopes, Slope());
  std::array<double, 3> z{};
  std::array<double, 3> s{};
  for (size_t t = 0; t < frames; ++t) {
    double p = 1;
    for (size_t i = 0; i < tests.size(); ++i) {
      z[i] = (x[i][t] - tests[i].location) / tests[i].width;
      s[i] = 1 / (1 + std::exp(-z[i]));
      p *= s[i];
    }
    sum += fired[t] * std::log(p) + passed[t] * std::log(1 - p);
    const double pull = fired[t] - passed[t] * p / (1 - p);
    for (size_t i = 0; i < tests.size(); ++i) {
      slopes[i].location -= pull * (1 - s[i]) / tests[i].width;
      slopes[i].log_width -= pull * (1 - s[i]) * z[i];
    }
  }
  return sum;
}

void time_kernels(Random& random) {
  const Floats fired = random_column(random, 0, 1);
  const Floats passed = random_column(random, 0, 1);
  const Feature feature{.scale = {.spread = 1}};
  KernelCache cache;
  std::vector<Floats> x;
  std::vector<Token> tests;
  Clause clause{constant_token(true)};
  std::vector<const float*> columns;
  fmt::print(
      "| Comparisons | Compile, ms | Kernel, ns a frame | Scalar libm loop | Ratio "
      "|\n|---|---|---|---|---|\n");
  while (tests.size() < 3) {
    tests.push_back({Token::Kind::Compare, true, false, false, &feature, 1, random.uniform(), 0.7});
    clause = joined(Token::Kind::And, clause, {tests.back()});
    columns.push_back(x.emplace_back(random_column(random, -2, 2)).data());
    columns.resize(clause.size());
    const Shape shape(cache, clause);
    std::vector<Slope> slopes(clause.size());
    const double compiled_before = cache.compile_seconds();
    double native = 0;
    double plain = 0;
    const double kernel = nanoseconds_a_frame([&] {
      native = shape.log_likelihood(clause, columns, frames, fired.data(), passed.data(), 1e-30F,
                                    slopes);
    });
    const double scalar =
        nanoseconds_a_frame([&] { plain = scalar_loop(tests, x, fired, passed, slopes); });
    if (std::fabs(native / plain - 1) > 1e-4) throw std::logic_error("the two loops disagree");
    fmt::print("| {} | {:.0f} | {:.2f} | {:.1f} | {:.1f} |\n", tests.size(),
               1e3 * (cache.compile_seconds() - compiled_before), kernel, scalar, scalar / kernel);
  }
}

// Three actions with a rule for every pair, and the posterior of each action and rule. Constant
// rules are the peer's own problem; others have a probability and a posterior on every frame.
template <class Real>
double time_chain(Random& random, bool constant = false) {
  constexpr uint32_t actions = 3;
  const size_t steps = std::is_same_v<Real, Pack> ? frames / kernel_lanes : frames;
  const std::vector<Real> p(steps, Real(0.02F));
  const std::vector<Real> q(steps, Real(0.98F));
  std::vector<Real> emission(steps * actions);
  for (Real& value : emission) value = Real(static_cast<float>(random.uniform()));
  std::vector<Real> occupancy(emission.size());
  std::vector<std::vector<Real>> weights(12, p);
  std::vector<Edge<Real>> edges;
  for (uint32_t pair = 0; pair < actions * actions; ++pair) {
    if (pair / actions == pair % actions) continue;
    edges.push_back({pair / actions, pair % actions, p.data(), q.data(),
                     weights[2 * edges.size()].data(), weights[2 * edges.size() + 1].data(),
                     constant});
  }
  const Chain<Real> chain{actions, steps, edges, {}, emission.data(), 1e-12, occupancy.data()};
  return nanoseconds_a_frame([&] { forward_backward(chain, true); });
}

// The smoothed belief and each frame's likelihood, from log-densities.
double time_eval(Random& random, const std::string& condition) {
  const Model model = compile_policy(parse(R"(actions A, B, C
input x
output y
observe A: y ~ normal(0, 1)
observe B: y ~ normal(1, 1)
observe C: y ~ normal(2, 1)
rule * -> * when )" + condition));
  Table table{.columns = {Series(frames), Series(frames)}, .episodes = {{.end = frames}}};
  for (Series& column : table.columns) {
    for (double& value : column) value = 2 * random.uniform();
  }
  const Replay replayed = replay(model, table);
  return nanoseconds_a_frame([&] { infer(model, table, replayed, Mode::Smooth); });
}

}  // namespace

int main(int argc, char** argv) try {
  Random random(1);
  time_kernels(random);
  const double peer = argc > 1 ? std::stod(argv[1]) : missing_value;
  fmt::print(
      "\n| Forward-backward, 3 actions | ns a frame | hmmlearn | Ratio |\n|---|---|---|---|\n");
  for (const auto& [name, time] :
       {std::pair{"The search's: 16 lanes of floats", time_chain<Pack>(random)},
        {"The last fit's: doubles", time_chain<double>(random)},
        {"The same, with constant rules", time_chain<double>(random, true)},
        {"That of `eval`", time_eval(random, "x > 3 soft 0.5")},
        {"The same, with constant rules", time_eval(random, "chance(0.02)")}}) {
    fmt::print("| {} | {:.1f} | {:.0f} | {:.1f} |\n", name, time, peer, peer / time);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
