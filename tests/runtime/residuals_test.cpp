// Residuals, on synthetic data from a known law.
#include "runtime/metrics/residuals.hpp"

#include <fmt/core.h>

#include <cmath>

#include "runtime/simulate/simulate.hpp"
#include "synth/random.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

Model two_laws(const std::string& first, const std::string& second) {
  return compile_policy(
      parse(fmt::format("actions A, B\noutput y [deg]\nobserve A: y ~ {}\nobserve B: y ~ {}\n"
                        "rule * -> * when chance(0.02)\n",
                        first, second)));
}

Table drawn_from(const Model& model, size_t frames) {
  const Table blank = table_of({Series(frames, missing_value)});
  Series values;
  Simulator(model, blank, 1).run({0, frames}, 0, 1, [&](const Draws& draws) {
    values.push_back(draws.outputs[0][0]);
  });
  return table_of({values});
}

std::vector<Residuals> residuals_of(const Model& model, const Table& table) {
  return residuals(model, table, hindsight(model, table, replay(model, table)).beliefs);
}

}  // namespace

TEST_CASE("a right law has even ranks, even where the actions overlap") {
  const auto [first, second] = GENERATE(table<std::string, std::string>({
      {"normal(0, 1)", "normal(1, 1)"},
      {"student_t(0.9 * prev(y, 0), 1, 3)", "gamma(20, 4, 0.2)"},
      {"poisson(0.3)", "poisson(4)"},
      {"von_mises(175, 4)", "von_mises(0, 30)"},
      {"categorical(1 = 0.8, 2 = 0.2)", "categorical(2 = 0.3, 5 = 0.7)"},
  }));
  INFO(first);
  const Model model = two_laws(first, second);
  const std::vector<Residuals> all = residuals_of(model, drawn_from(model, 16'000));
  REQUIRE(all.size() == 2);
  CHECK(all[0].frames + all[1].frames == 16'000);
  for (const Residuals& one : all) {
    CHECK(one.within_95() == Approx(0.95).margin(0.012));
    CHECK(one.within_50() == Approx(0.5).margin(0.025));
    CHECK(one.autocorrelation.value_or(1) == Approx(0).margin(0.05));
    CHECK(one.bias.has_value() != first.starts_with("categorical"));
    CHECK(std::fabs(one.bias.value_or(0)) <= 0.1 * one.rms.value_or(0));
  }
}

TEST_CASE("residuals show a wrong mean, a wrong spread and a forgotten past") {
  Random random(1);
  Series values{0};
  while (values.size() < 100'000) values.push_back(0.8 * values.back() + 1.2 * random.gaussian());
  const Model model = compile_policy(parse("actions A\noutput y\nobserve A: y ~ normal(-0.5, 1)"));
  const Residuals found = residuals_of(model, table_of({values})).at(0);
  CHECK(found.frames == Approx(20'000).epsilon(0.1));
  CHECK(found.bias.value_or(0) == Approx(0.5).margin(0.12));
  CHECK(found.rms.value_or(0) == Approx(std::hypot(0.5, 2)).margin(0.1));
  CHECK(found.within_95() == Approx(0.68).margin(0.03));
  CHECK(found.ranks.back() > 1.5 * found.ranks.front());
  CHECK(found.autocorrelation.value_or(0) == Approx(0.76).margin(0.04));
}

}  // namespace pilot::test
