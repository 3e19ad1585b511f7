#include <numeric>

#include "runtime/infer/replay.hpp"
#include "synth/objective/shapes.hpp"
#include "tests/synth/bench.hpp"

using namespace pilot;
using namespace pilot::test;

namespace {

constexpr size_t frames = 160;

struct Weights {
  Floats fired;
  Floats passed;
};

// By the evaluator, in double precision, from the clause's own text.
Replay evaluated(const Bench& bench, const Clause& clause) {
  return replay(compile_policy(parse(bench.text(clause))), bench.table);
}

double log_likelihood(const Replay& exact, const Weights& weights, double floor) {
  double sum = 0;
  for (size_t t = 0; t < frames; ++t) {
    sum += weights.fired[t] * std::log(exact.fires[0][t] + floor) +
           weights.passed[t] * std::log(exact.passes[0][t] + floor);
  }
  return sum;
}

}  // namespace

TEST_CASE("kernels agree with the evaluator, and their gradients with finite differences") {
  Random random(1);
  Bench bench(mixed_sketch, awkward_table(6, frames, random));
  const Features features = bench.features(300);
  std::vector<uint32_t> all(frames);
  std::iota(all.begin(), all.end(), 0);
  KernelCache cache;
  constexpr double floor = 1e-6;

  for (int round = 0; round < 60; ++round) {
    const Clause clause = random_clause(features, 1 + random.below(4), random);
    INFO(bench.condition(clause));
    std::vector<Floats> storage;
    std::vector<const float*> columns;
    for (const Token& token : clause) {
      storage.push_back(
          token.feature != nullptr
              ? standardized(*token.feature, *bench.pool.values().whole(*token.feature), all)
              : Floats());
      columns.push_back(storage.back().data());
    }
    const Shape shape(cache, clause);
    const Replay exact = evaluated(bench, clause);
    Weights weights{Floats(frames), Floats(frames)};
    shape.probabilities(clause, columns, frames, weights.fired.data(), weights.passed.data());
    for (size_t t = 0; t < frames; ++t) {
      REQUIRE(weights.fired[t] == Approx(exact.fires[0][t]).epsilon(1e-4).margin(1e-11));
      REQUIRE(weights.passed[t] == Approx(exact.passes[0][t]).epsilon(1e-4).margin(1e-11));
      weights.fired[t] = static_cast<float>(random.uniform());
      weights.passed[t] = static_cast<float>(random.uniform());
    }

    std::vector<Slope> slopes(clause.size());
    const double value = shape.log_likelihood(clause, columns, frames, weights.fired.data(),
                                              weights.passed.data(), floor, slopes);
    REQUIRE(value == Approx(log_likelihood(exact, weights, floor)).epsilon(1e-4));
    for (size_t i = 0; i < clause.size(); ++i) {
      const auto difference = [&](double threshold, double log_width) {
        const auto at = [&](double sign) {
          Clause moved = clause;
          moved[i].location += sign * threshold;
          moved[i].width *= std::exp(sign * log_width);
          return log_likelihood(evaluated(bench, moved), weights, floor);
        };
        return (at(2e-3) - at(-2e-3)) / 4e-3;
      };
      if (clause[i].tie == 0) continue;
      REQUIRE(slopes[i].location * clause[i].width ==
              Approx(difference(clause[i].width, 0)).epsilon(2e-3).margin(0.03));
      if (clause[i].kind == Token::Kind::Compare)
        REQUIRE(slopes[i].log_width == Approx(difference(0, 1)).epsilon(2e-3).margin(0.03));
    }
  }
  // Sixty clauses have few trees among them, with two kernels each.
  CHECK(cache.compiled() <= 50);
}

TEST_CASE("one kernel serves all features, numbers and orders of a shape") {
  const Feature a{.scale = {.spread = 1}};
  const Feature b{.scale = {.spread = 2}};
  const Floats column(kernel_lanes, 1);
  Floats p(kernel_lanes);
  Floats q(kernel_lanes);
  KernelCache cache;
  const auto run = [&](const Clause& clause) {
    Shape(cache, clause)
        .probabilities(clause, std::vector(clause.size(), column.data()), kernel_lanes, p.data(),
                       q.data());
    return p[0];
  };
  const Token above{Token::Kind::Compare, true, false, false, &a, 1, 1, 1};
  const Token below{Token::Kind::Compare, false, false, false, &b, 2, 2, 3};
  const Token both{Token::Kind::And};
  const Token either{Token::Kind::Or};
  CHECK(run({above, below, both, chance_token(0.2, 3), either}) == Approx(0.4).epsilon(1e-4));
  CHECK(run({chance_token(0.6, 3), below, below, both, either}) == Approx(0.7).epsilon(1e-4));
  CHECK(cache.compiled() == 1);
}
