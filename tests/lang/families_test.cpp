// Counts, categories, and a family that is left to the search.
#include "lang/edit/fill.hpp"
#include "lang/edit/reopen.hpp"
#include "runtime/simulate/rollouts.hpp"
#include "runtime/simulate/simulate.hpp"
#include "tests/lang/programs.hpp"

namespace pilot::test {
namespace {

Model observed(const std::string& family) {
  return compile(parse("actions A\noutput y\nobserve A: y ~ " + family));
}

Series chances_of(const Model& model, const Series& values) {
  Series chances = evaluate(model.graph, model.evidence, table_of({values}))[0];
  for (double& p : chances) p = std::exp(p);
  return chances;
}

}  // namespace

TEST_CASE("the chances of counts and categories") {
  const double zero = std::exp(-2);
  check_series(chances_of(observed("poisson(2)"), {0, 3, 1.5, -1}), {zero, zero * 8 / 6, 0, 0});
  check_series(chances_of(observed("categorical(7 = 3, -1 = 1)"), {7, -1, 0}), {0.75, 0.25, 0});
  check_series(chances_of(observed(R"(categorical("a" = 1, "b" = 4))"), {0, 1}), {0.2, 0.8});
}

TEST_CASE("counts and categories are drawn by their chances") {
  const std::string family = GENERATE("poisson(0.3)", "poisson(9.9)", "poisson(10)", "poisson(60)",
                                      "categorical(2 = 1, 3 = 0, 5 = 6, 0 = 3)");
  const Model model = observed(family);
  const Table table = table_of({{none}});
  constexpr size_t draws = 40'000;
  Series values(120);
  Series counts(values.size());
  for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<double>(i);
  Simulator(model, table, 1).run({0, 1}, 0, draws, [&](const Draws& drawn) {
    for (const double y : std::span(drawn.outputs[0], drawn.actions.size()))
      counts.at(static_cast<size_t>(y)) += 1;
  });
  const Series chances = chances_of(model, values);
  for (size_t i = 0; i < values.size(); ++i) {
    CAPTURE(family, i);
    const double expected = draws * chances[i];
    CHECK(std::fabs(counts[i] - expected) <= 4 * std::sqrt(expected) + (expected > 0 ? 1 : 0));
  }
}

TEST_CASE("a categorical is checked, and may describe text") {
  check_programs(
      "input x\noutput y",
      {{"observe *: y ~ categorical(\"a\" = ?, \"b\" = x)\nrule A -> B when prev(y) == \"a\"", ""},
       {"observe *: y ~ categorical(0.5, 0.5)", "give each value a weight"},
       {"observe *: y ~ categorical(1 = 1, 1.0 = 2)", "stands twice"},
       {"observe *: y ~ categorical(1 = -1)", "0 or above"},
       {"observe *: y ~ categorical(1 = 0)", "some weight"},
       {"observe *: y ~ categorical(1 = 1, \"a\" = 1)", "no number"},
       {"observe *: y ~ normal(0, 1)\nlet z = prev(y) == \"a\"", "no number"},
       {"let z = times(2, 1 = x)", "write `==`"},
       {"observe *: y ~ cauchy(0, 1)", "bernoulli, poisson, categorical"}});
  const Model model = observed(R"(categorical("a, b"=1,"c"=0))");
  CHECK(model.outputs[0].observations[0].text == R"(categorical("a, b" = 1, "c" = 0))");
  CHECK(contains(
      rollouts_csv(model, roll_out(model, table_of({{0}}), std::array{Stretch{0, 1}}, 1, 0)),
      "A,\"a, b\"\n"));
}

TEST_CASE("fitted weights are written as shares, and reopened against the largest") {
  const Model sketch = observed("categorical(1 = ?, 2 = ?(3))");
  Answers answers;
  answer_number(sketch, 0, 1, false, answers);
  answer_number(sketch, 1, 3, false, answers);
  const std::string policy = fill(sketch, answers);
  CHECK(contains(policy, "categorical(1 = 0.25, 2 = 0.75)"));
  CHECK(contains(print(reopen(parse(policy), Reopen::Numbers)), "(1 = ?(0.25), 2 = 0.75)"));
}

TEST_CASE("an open family is a site for each action, which any family can fill") {
  const Model sketch =
      model_of("output x\noutput y\nobserve A, C: y ~ ??\nobserve B: y ~ ??(poisson(?))");
  REQUIRE(sketch.sites.size() == 3);
  const Site& site = sketch.sites[1];
  CHECK((site.kind == Site::Kind::Family && site.action == 2 && site.output == 1));
  CHECK(sketch.outputs[1].observations[1].family == "poisson");
  const Expr family = call_expr("normal", {number_expr(0), {.kind = Expr::Kind::Fit}});
  CHECK(contains(fill(sketch, {.holes = {{site.key, family}}}),
                 "observe A: y ~ ??\nobserve C: y ~ normal(0, ?)\n"));
}

TEST_CASE("below a `missing` statement, outputs are missing where its condition holds") {
  const std::string head =
      "output x\noutput y\nlet above = prev(x)\nmissing x, y when delta(x) == 0 and delta(y) == "
      "0\n";
  const std::vector<Series> points{{1, 1, 1, 1, 2}, {5, 5, 5, 6, 6}};
  check_series(series_of(head + "let it = x", points), {1, none, none, 1, 2});
  check_series(series_of(head + "let it = above", points), {none, 1, 1, 1, 1});
  check_programs("input u\noutput y", {{"let v = u\nmissing v when y > 0", "not an output"},
                                       {"missing y when y > ?", "cannot hold a hole"},
                                       {"missing y when chance(0.5)", "must be certain"},
                                       {"missing y when dwell(3) > 1", "in a `missing`"}});

  // A rollout reads its own draws above the statement too, and `y` may go unobserved.
  const Model model =
      compile(parse("actions A\n" + head +
                    "observe A: x ~ normal(coalesce(above, 0) + 10 + 0 * prev(y, 0), 1e-9)"));
  double last = 0;
  Simulator(model, table_of(points), 0).run({0, 5}, 0, 1, [&](const Draws& drawn) {
    last = drawn.outputs[0][0];
  });
  CHECK(last == Approx(50));
}

}  // namespace pilot::test
