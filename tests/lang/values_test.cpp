// What expressions compute: numbers, units, missing values, time, the library, objects, densities.
#include <fmt/core.h>

#include <numbers>
#include <numeric>
#include <random>

#include "tests/lang/programs.hpp"

namespace pilot::test {
namespace {

using std::numbers::pi;

Series evidence_of(const std::string& unit, const std::string& law, const Series& values) {
  const Model model = model_of(fmt::format("output y {}\nobserve *: y ~ {}", unit, law));
  return evaluate(model.graph, model.evidence, table_of({values}))[0];
}

}  // namespace

TEST_CASE("operators bind as documented") {
  check_values({{"1 + 2 * 3", 7},
                {"8 - 3 - 2", 3},
                {"8 / 4 / 2", 1},
                {"-2^2", -4},
                {"2^-2", 0.25},
                {"2^3^2", 512},
                {"2 * -3", -6},
                {"3 [m]^2 / 1 [m^2]", 9},
                {"not 1 > 2", 1},
                {"not false and false", 0},
                {"true or true and false", 1},
                {"if false or true then 1 else 2 + 3", 1},
                {"if false then 1 else if true then 2 else 3", 2},
                {"1 > 0 soft 0.5 + 0.5 and true", 1 / (1 + std::exp(-1))}});
}

TEST_CASE("built-in functions") {
  check_values({{"abs(-2)", 2},
                {"min(3, 1, 2)", 1},
                {"max(1, 3)", 3},
                {"clamp(5, 0, 2)", 2},
                {"clamp(-5, 0, 2)", 0},
                {"hypot(3, 4)", 5},
                {"sqrt(9)", 3},
                {"log(exp(2))", 2},
                {"sin(30 [deg])", 0.5},
                {"cos(60 [deg])", 0.5},
                {"tan(45 [deg])", 1},
                {"atan(1)", pi / 4},
                {"floor(-1.5)", -2},
                {"round(2.5)", 3},
                {"round(-2.5)", -3},
                {"coalesce(1, 2)", 1},
                {"coalesce(0 / 0, 2)", 2},
                {"1 / 0", infinity},
                {"1 / 0 > 1e308", 1},
                {"atan2(1 [km], 1000 [m])", pi / 4}});
}

TEST_CASE("conditions are independent draws") {
  check_values({{"chance(0.3) and chance(0.5)", 0.15},
                {"chance(0.3) or chance(0.5)", 0.65},
                {"not chance(0.3)", 0.7},
                {"c and c", 0.25},
                {"c or not c", 0.75},
                {"chance(30 [%])", 0.3},
                {"1 < 3 soft 2", 1 / (1 + std::exp(-1))},
                {"1 >= 3 soft 2", 1 / (1 + std::exp(1))},
                {"1 [km] > 900 [m] soft 100 [m]", 1 / (1 + std::exp(-1))},
                {"2 >= 2 and 2 <= 2 and 2 == 2 and not 2 != 2 and not 2 > 2 and not 2 < 2", 1}},
               "let c = chance(0.5)");
}

TEST_CASE("complements do not cancel") {
  check_values({{"not (100 > 0 soft 1)", std::exp(-100)},
                {"not (100 > 0 soft 1 and 100 > 0 soft 1)", 2 * std::exp(-100)},
                {"chance(1e-30) or chance(1e-30)", 2e-30}});
}

TEST_CASE("a missing value propagates, and makes comparisons false") {
  const auto on_missing = [](const std::string& expression) {
    INFO(expression);
    return series_of("input x\nlet it = " + expression, {{none}})[0];
  };
  for (const char* expression :
       {"x + 1", "0 * x", "x^0", "min(x, 1)", "min(1, x)", "max(x, 1)", "max(1, x)",
        "clamp(x, 0, 1)", "clamp(0, x, 1)", "clamp(0, -1, x)", "hypot(x, 1 / 0)", "atan2(x, 1)",
        "round(x)", "floor(x)", "exp(x)", "sqrt(-1)", "0 / 0"}) {
    CHECK(std::isnan(on_missing(expression)));
  }
  for (const std::string condition : {"x > 0", "x <= 0", "x == x", "x != 0", "x > 0 soft 1",
                                      "1 > 0 soft x", "chance(x)", "1 / 0 > 1 / 0 soft 1"}) {
    CHECK(on_missing(condition) == 0);
    CHECK(on_missing("not (" + condition + ")") == 1);
  }
  CHECK(on_missing("missing(x)") == 1);
  CHECK(on_missing("if x > 0 then 1 else 2") == 2);
  check_series(series_of("input x\nlet it = chance(x)", {{-0.1, 0.4, 1.1}}), {0, 0.4, 0});
  check_series(series_of("input x\nlet it = 1 > 1 soft x", {{-1, 0, 1}}), {0, 0, 0.5});
  check_series(series_of("input it missing 0, -999", {{0, -999, 3}}), {none, none, 3});
}

TEST_CASE("scales convert to the first operand that has a unit") {
  check_values({{"1 [km] + 500 [m]", 1.5},
                {"500 [m] + 1 [km]", 1500},
                {"1 + 500 [m] + 1 [km]", 1501},
                {"0 [m/s] + 36 [km/h]", 10},
                {"0 [m/s] + 1 [mph]", 0.44704},
                {"0 [m] + 1 [ft]", 0.3048},
                {"0 [s] + 1 [h] + 1 [min] + 1 [ms]", 3660.001},
                {"0 [rad] + 180 [deg]", pi},
                {"0 [N] + 1 [g*km/s^2]", 1},
                {"0 [1/s] + 2 [kHz]", 2000},
                {"1 [km] / 1 [m]", 1000},
                {"36 [km/h] * 2 [s] / 1 [m]", 20},
                {"0 [m] + sqrt(4 [km^2])", 2000},
                {"max(1 [m], 1 [km])", 1000},
                {"floor(1.5 [km])", 1},
                {"2 * 50 [%]", 100},
                {"exp(100 [%])", std::numbers::e},
                {"if false then 1 [m] else 1 [km]", 1000},
                {"1 [km] > 2", 0},
                {"1 [km] > 1 / 2", 1},
                {"f(36 [km/h])", 10},
                {"f(3)", 3},
                {"g(36 [km/h])", 37}},
               "fn f(v [m/s]) = v\nfn g(v) = v + 1");
}

TEST_CASE("prev, lag and the windows equal a naive loop, within each episode") {
  std::mt19937 random(1);
  Series x(1500);
  for (double& value : x) {
    const auto kind = random() % 40;
    value = kind < 8 ? none : kind == 8 ? infinity : kind == 9 ? 1e18 : double(random() % 9) + 1;
  }
  Table table = table_of({x});
  table.episodes = {{"a", "", 0, 1}, {"b", "", 1, 700}, {"c", "", 700, 1500}};
  for (const size_t n : {1, 2, 3, 7, 300, 5000}) {
    const Model model = model_of(
        fmt::format("input x\nlet a = lag(x, {0})\nlet b = mean(x, {0})\nlet c = highest(x, {0})\n"
                    "let d = lowest(x, {0})\nlet e = prev(x, -7)\nlet f = held(x > 2)",
                    n));
    std::vector<NodeId> roots;
    for (const char* name : {"a", "b", "c", "d", "e", "f"}) roots.push_back(model.find(name)->node);
    std::vector<Series> wanted(roots.size());
    for (size_t t = 0; t < x.size(); ++t) {
      const size_t age = t - table.episode_of(t).begin;
      Series seen;
      std::copy_if(&x[t - std::min(age, n - 1)], &x[t] + 1, std::back_inserter(seen),
                   [](double value) { return !std::isnan(value); });
      if (seen.empty()) seen = {none};
      wanted[0].push_back(age < n ? none : x[t - n]);
      wanted[1].push_back(std::accumulate(seen.begin(), seen.end(), 0.0) / double(seen.size()));
      wanted[2].push_back(std::ranges::max(seen));
      wanted[3].push_back(std::ranges::min(seen));
      wanted[4].push_back(age == 0 ? -7 : x[t - 1]);
      wanted[5].push_back(x[t] > 2 ? 1 + (age == 0 ? 0 : wanted[5].back()) : 0);
    }
    const auto found = evaluate(model.graph, roots, table);
    for (size_t i = 0; i < roots.size(); ++i) {
      CAPTURE(n, i);
      CHECK(std::ranges::equal(found[i], wanted[i], alike));
    }
  }
}

TEST_CASE("std equals two passes over the window, even far from 0") {
  std::mt19937 random(2);
  Series noise(700);
  for (double& value : noise) value = random() % 4 == 0 ? none : double(random() % 64) / 64;
  for (const size_t n : {1, 2, 5, 300}) {
    for (const double offset : {0.0, 1e9}) {
      const Series found =
          series_of(fmt::format("input x\nlet it = std(x + {}, {})", offset, n), {noise});
      for (size_t t = 0; t < noise.size(); ++t) {
        Series seen(&noise[t - std::min(t, n - 1)], &noise[t] + 1);
        std::erase_if(seen, [](double value) { return std::isnan(value); });
        const double mean = std::accumulate(seen.begin(), seen.end(), 0.0) / double(seen.size());
        double squares = 0;
        for (const double value : seen) squares += (value - mean) * (value - mean);
        const double error = std::fabs(found[t] - std::sqrt(squares / double(seen.size())));
        CAPTURE(n, offset, t);
        REQUIRE((seen.empty() ? std::isnan(found[t]) : error < 1e-14 + 1e-15 * offset));
      }
    }
  }
  check_series(series_of("input x\nlet it = std(x, 3)", {Series(7, 0.1)}), Series(7, 0));
}

TEST_CASE("ema starts at the first present value, and holds across missing ones") {
  const double kept = std::exp(-0.5);
  check_series(series_of("input x\nlet it = ema(x, 2)", {{none, 4, none, 0, 0}}),
               {none, 4, 4, 4 * kept, 4 * kept * kept});
}

TEST_CASE("delta needs no library") {
  for (const std::string use : {"", "use signal\n"})
    check_series(series_of(use + "input x\nlet it = delta(x)", {{1, 4, 2}}), {none, 3, -2});
}

TEST_CASE("the standard library") {
  check_series(series_of("use signal\ntime \"t\" [ms]\ninput x [m]\nlet it = 0 [m/s] + rate(x)",
                         {{0, 500, 750}, {1, 4, 2}}),
               {none, 6, -8});
  check_values({{"time_to_collision(20 [m], 36 [km/h])", 2},
                {"time_to_collision(20, -1)", infinity},
                {"time_to_collision(20, -0)", infinity},
                {"headway(0.1 [km], 20)", 5},
                {"stopping_distance(72 [km/h], -4)", 50},
                {"stopping_distance(20, 4)", 50},
                {"wrap(190 [deg])", -170},
                {"wrap(180 [deg])", -180},
                {"wrap(-180 [deg])", -180},
                {"wrap(7 [rad])", 7 - 2 * pi},
                {"difference(10 [deg], 350 [deg])", 20},
                {"difference(0 [rad], 270 [deg])", pi / 2}},
               "use kinematics\nuse angles");
}

TEST_CASE("a program's function shadows the library's, but not inside the library") {
  check_values({{"wrap(1)", 2}, {"difference(10 [deg], 350 [deg])", 20}, {"floor(0.5)", 9}},
               "use angles\nfn wrap(x) = 2 * x\nfn floor(x) = 9");
  check_values({{"delta(3)", 3}}, "fn delta(x) = x\nuse signal");
  check_values({{"abs(abs) + A(A)", 5}}, "let abs = -2\nlet A = 3\nfn A(x) = x");
}

TEST_CASE("a text column is compared with text") {
  const std::string text = "input road\nlet city = road == \"urban\"\n";
  CHECK(model_of(text).columns[0].texts == std::vector<std::string>{"urban"});
  const Series cells{0, -1, none, 0};
  check_series(series_of(text + "let it = city", {cells}), {1, 0, 0, 1});
  check_series(series_of(text + "let it = \"urban\" != road", {cells}), {0, 1, 0, 0});
  check_series(series_of(text + "let it = prev(road) == \"urban\"", {cells}), {0, 1, 0, 0});
  check_series(series_of(text + "let it = missing(road)", {cells}), {0, 0, 1, 0});
}

TEST_CASE("a choice among objects skips missing keys, and ties go to the first") {
  const std::string cars = R"(objects cars(x [m] from "{}_x", y [m] = 0)
member a of cars from "a"
member b of cars from "b" (y = 1 [km])
member post of cars (x = 5)
let it = )";
  const std::vector<Series> x{{1, 9, none, 5}, {2, 7, none, 5}};
  check_series(series_of(cars + "least(c in cars, c.x).index", x), {1, 3, 3, 1});
  check_series(series_of(cars + "greatest(c in cars, c.x).x", x), {5, 9, 5, 5});
  check_series(series_of(cars + "least(c in cars, c.x, c.x > 6).y", x), {none, 1000, none, none});
  check_series(series_of(cars + "missing(least(c in cars, c.x, c.x > 6))", x), {1, 0, 1, 1});
  check_series(series_of(cars + "nearest(c in cars, c.x, c.y, 8, 0).index", x), {3, 1, 3, 1});
}

TEST_CASE("each family's log-density equals a value worked out separately") {
  // From R's dnorm, dt, dgamma, dlnorm, besselI and dbinom.
  const std::vector<std::tuple<std::string, std::string, double, double>> cases{
      {"", "normal(1, 2)", 0.3, -1.673335713765},
      {"[km]", "normal(1, 500 [m])", 2, -2.225791352645},
      {"", "student_t(1, 2, 3)", -4, -3.946058555896},
      {"", "gamma(3, 1.5)", 2, -1.228256304408},
      {"", "gamma(1, 2)", 0.1, 0.06734270476748},
      {"", "gamma(3, 1.5, 0.2)", 2, -1.451399855722},
      {"", "gamma(3, 1.5, 0.2)", 0, -1.609437912434},
      {"", "lognormal(0.5, 0.4)", 2, -0.812375711135},
      {"[rad]", "von_mises(1, 2)", -2, -4.641855601093},
      {"[rad]", "von_mises(1, 900)", 1.1, -2.014131367458},
      {"[deg]", "von_mises(350, 25)", 10, -4.870516516802},
      {"", "bernoulli(0.2)", 1, -1.609437912434},
      {"", "bernoulli(0.2)", 0, -0.2231435513142},
  };
  for (const auto& [unit, law, y, wanted] : cases) {
    CAPTURE(law, y);
    CHECK(evidence_of(unit, law, {y})[0] == Approx(wanted).epsilon(1e-10));
  }
}

TEST_CASE("each density integrates to 1 in the output's unit") {
  const std::vector<std::tuple<std::string, std::string, double, double, double>> cases{
      {"[km]", "normal(1, 500 [m])", -9, 9, 1},
      {"", "student_t(1, 0.5, 4)", -200, 200, 1},
      {"", "gamma(3, 1.5)", 0, 60, 1},
      {"", "gamma(3, 1.5, 0.25)", 0, 60, 0.75},
      {"", "lognormal(0.5, 0.4)", 0, 60, 1},
      {"[rad]", "von_mises(3, 0.2)", -pi, pi, 1},
      {"[deg]", "von_mises(10, 19.9)", 0, 360, 1},
      {"[deg]", "von_mises(10, 20.1)", 0, 360, 1}};
  for (const auto& [unit, law, low, high, wanted] : cases) {
    Series y(20'000);
    const double step = (high - low) / double(y.size());
    for (size_t i = 0; i < y.size(); ++i) y[i] = low + (double(i) + 0.5) * step;
    double mass = 0;
    for (const double density : evidence_of(unit, law, y)) mass += std::exp(density) * step;
    INFO(law);
    CHECK(mass == Approx(wanted).epsilon(1e-7));
  }
}

TEST_CASE("missing outputs and parameters") {
  const Model model = model_of(R"(input m
input s
output y
observe A: y ~ normal(m, 1)
observe B, C: y ~ normal(0, s))");
  const auto evidence = evaluate(model.graph, model.evidence,
                                 table_of({{0, none, none, 0}, {1, 1, none, -1}, {none, 0, 0, 0}}));
  const double peak = -0.5 * std::log(2 * pi);
  check_series(evidence[0], {0, -infinity, 0, peak});
  check_series(evidence[1], {0, peak, 0, -infinity});
}

TEST_CASE("a derived output is computed in its declared unit") {
  check_series(series_of("input x [km]\noutput it [m] = abs(x - prev(x))", {{1, 3, 2.5}}),
               {none, 2000, 500});
}

}  // namespace pilot::test
