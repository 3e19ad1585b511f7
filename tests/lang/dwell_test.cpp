// What `dwell` is, and where it may stand.
#include "tests/lang/programs.hpp"

namespace pilot::test {
namespace {

Series at_ages(const std::string& text, const Series& ages) {
  const Model model = model_of(text);
  const Table table = table_of({ages});
  View view(table);
  view.ages = ages.data();
  return evaluate(model.graph, std::array{model.find("it")->node}, view)[0];
}

}  // namespace

TEST_CASE("dwell counts frames up to its cap, and converts where it meets a time") {
  const Series ages{1, 3, 4, 50};
  const std::string clock = "time \"t\" [s] every 0.1\n";
  check_series(at_ages("let it = dwell(4)", ages), {1, 3, 4, 4});
  check_series(at_ages(clock + "let it = dwell(2 [s])", ages), {1, 3, 4, 20});
  check_series(at_ages(clock + "let it = dwell(2 [s]) > 0.3 [s]", ages), {0, 0, 1, 1});
  check_series(at_ages(clock + "let d = dwell(9)\nlet it = 300 [ms] >= d", ages), {1, 1, 0, 0});
  check_series(at_ages("let it = power(dwell(9), -0.5)", {1, 4, 50}), {1, 0.5, 1 / 3.0});
  check_values({{"power(0, 2)", 1}, {"power(-1, 2)", 1}, {"power(0 / 0, 2)", 1}});
}

TEST_CASE("only rules and features may read dwell") {
  check_programs("input x\noutput y\nlet d = dwell(5)\nfn f(a) = a * d",
                 {{"rule A -> B when f(x) > 2\nfeatures d, dwell(9) > 2", ""},
                  {"let z = mean(d + x, 3)", "inside `mean`"},
                  {"let z = held(f(x) > 1)", "inside `held`"},
                  {"let z = prev(d)", "inside `prev`"},
                  {"let z = delta(d)", "inside `delta`"},
                  {"observe *: y ~ normal(f(1), 1)", "in `observe`"},
                  {"output z = x + d", "in an output"},
                  {"let z = dwell(10001)", "limit of 10000"},
                  {"let z = dwell(?)", "cannot be a hole"},
                  {"let z = d > 1 [s]", "needs a clock"},
                  {"let z = d > 1 [m]", "units do not match"}});
}

TEST_CASE("each action has its own longest dwell, and the word is not reserved") {
  const Model model = model_of(R"(rule A -> B when dwell(3) > 2
rule A -> C when hazard(0.1 * power(dwell(7), -1))
rule B -> A when chance(0.5))");
  CHECK(model.longest_dwell(0) == 7);
  CHECK(model.longest_dwell(1) == 0);
  CHECK(model.size() == 2);
  CHECK(model_of("input dwell").features == std::vector{name_expr("dwell")});
  const Model own = model_of("fn dwell(n) = n\nrule A -> B when chance(dwell(0.5))");
  CHECK(own.features.empty());
  CHECK(!own.reads_dwell());
}

}  // namespace pilot::test
