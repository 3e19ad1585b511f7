// A sketch with one `??` and random frames, on which clauses can be made, scored and written.
#pragma once

#include <cmath>

#include "lang/check/statements.hpp"
#include "synth/features/sketches.hpp"
#include "synth/random.hpp"
#include "synth/search/spell.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {

struct Bench {
  Bench(const std::string& sketch, Table frames)
      : lowering(check(parse(sketch))),
        table(std::move(frames)),
        pool(*lowering, table, {0.5}),
        outline(lowering->model, pool) {}

  const Feature* feature(const std::string& text) {
    return pool.adopt(parse("let f = " + text).statements[0].head.values[0]);
  }

  // The base sketches that vary.
  Features features(size_t most) {
    Features all = base_sketches(pool, most, most);
    std::erase_if(all, [&](const Feature* f) { return pool.measure(*f).spread == 0; });
    return all;
  }

  std::string text(const Clause& clause) const {
    Answers answers;
    answer_sites(outline, {{clause}}, style, false, answers);
    return fill(lowering->model, answers);
  }

  std::string condition(const Clause& clause) const {
    return print(parse(text(clause)).statements.back().head.values[0]);
  }

  std::unique_ptr<Lowering> lowering;
  Table table;
  FeaturePool pool;
  Outline outline;
  Style style{.unseen = 1e-6};
};

inline const char* const mixed_sketch = R"(actions A, B
input gap [m]
input far [km]
input speed [km/h]
input wait [s]
input yaw [deg]
input share [%]
fn braking(v [m/s]) = v^2 / 8 [m/s^2]
let slow = speed < 0
features gap, far, speed, wait, yaw, share, slow
functions +, -, *, /, abs, min, sqrt, sin, mean, lag, held, braking
rule A -> B when ??
)";

// With missing values, infinities and many ties.
inline Table awkward_table(size_t columns, size_t frames, Random& random) {
  std::vector<Series> all(columns, Series(frames));
  for (Series& column : all) {
    for (double& value : column) {
      const size_t kind = random.below(40);
      const double plain = 6 * random.uniform() - 2;
      value = kind < 3    ? std::array{missing_value, infinity, -infinity}[kind]
              : kind < 15 ? std::round(plain)
                          : plain;
    }
  }
  return table_of(std::move(all));
}

inline Token random_predicate(std::span<const Feature* const> features, Random& random) {
  if (random.below(5) == 0)
    return chance_token(std::round(1 + 98 * random.uniform()) / 100, random.next());
  const Feature* feature = random.pick(features);
  const Summary& scale = feature->scale;
  const bool above = random.below(2) == 0;
  const double threshold = scale.centre + (2 * random.uniform() - 1) * scale.spread;
  const double width = (0.05 + random.uniform()) * scale.spread;
  Token token = test_token(feature, above, random.next(), threshold, width);
  token.when_missing = !feature->is_flag() && random.below(3) == 0;
  return token;
}

inline Clause random_rate(std::span<const Feature* const> features, size_t factors,
                          Random& random) {
  Clause rate{chance_token(0.3 * random.uniform(), 1)};
  for (size_t i = 0; i < factors; ++i) {
    const Feature* feature = random.pick(features);
    Token factor = factor_token(feature, 0.6 * random.uniform() - 0.3, 2 + i);
    if (!feature->is_flag() && random.below(3) == 0) {
      factor.step = round_within(feature->scale.centre, feature->scale.spread / 2);
      factor.above = random.below(2) == 0;
    }
    rate.insert(rate.end(), {factor, {Token::Kind::Times}});
  }
  return rate;
}

inline Clause random_clause(std::span<const Feature* const> features, size_t predicates,
                            Random& random) {
  if (predicates == 1) return {random_predicate(features, random)};
  if (random.below(4) == 0) return random_rate(features, predicates - 1, random);
  const size_t left = 1 + random.below(predicates - 1);
  Clause first = random_clause(features, left, random);
  const auto connective = random.below(2) == 0 ? Token::Kind::And : Token::Kind::Or;
  return joined(connective, std::move(first), random_clause(features, predicates - left, random));
}

}  // namespace pilot::test
