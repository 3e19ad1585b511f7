// A sketch with one `??` and random frames, on which clauses can be made, scored and written.
#pragma once

#include <cmath>

#include "lang/check/statements.hpp"
#include "synth/features/sketches.hpp"
#include "synth/random.hpp"
#include "synth/search/translate.hpp"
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

  std::string text(const Clause& clause) const {
    Answers answers;
    answer_sites(outline, {{clause}, {0}}, false, answers);
    answers.dropped.clear();
    return fill(lowering->model, answers);
  }

  std::string condition(const Clause& clause) const {
    return print(parse(text(clause)).statements.back().head.values[0]);
  }

  std::unique_ptr<Lowering> lowering;
  Table table;
  FeaturePool pool;
  Outline outline;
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
  if (random.below(5) == 0) return chance_token(std::round(1 + 98 * random.uniform()) / 100);
  const Feature* feature = random.pick(features);
  Token token = test_token(feature, random.below(2) == 0,
                           feature->centre + (2 * random.uniform() - 1) * feature->spread,
                           (0.05 + random.uniform()) * feature->spread);
  token.when_missing = !feature->is_flag() && random.below(3) == 0;
  return token;
}

inline Clause random_clause(std::span<const Feature* const> features, size_t predicates,
                            Random& random) {
  if (predicates == 1) return {random_predicate(features, random)};
  const size_t left = 1 + random.below(predicates - 1);
  Clause first = random_clause(features, left, random);
  const auto connective = random.below(2) == 0 ? Token::Kind::And : Token::Kind::Or;
  return joined(connective, std::move(first), random_clause(features, predicates - left, random));
}

}  // namespace pilot::test
