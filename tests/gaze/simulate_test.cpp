// Rollouts: each family's draws, the rules' rates, feedback, and where a rollout starts.
#include "runtime/simulate/simulate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "runtime/eval/evaluate.hpp"
#include "runtime/eval/parallel.hpp"
#include "runtime/simulate/rollouts.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

Model policy(const std::string& text) { return compile_policy(parse(text)); }

Table blank(const Model& model, size_t frames) {
  return table_of(std::vector(model.columns.size(), Series(frames, missing_value)));
}

struct Paths {
  std::vector<std::vector<size_t>> actions;  // by rollout, then frame
  std::vector<Series> values;                // of the first output
};

Paths roll(const Model& model, const Table& table, Stretch stretch, size_t rollouts,
           uint64_t seed = 1) {
  Paths paths{std::vector<std::vector<size_t>>(rollouts), std::vector<Series>(rollouts)};
  Simulator(model, table, seed).run(stretch, 0, rollouts, [&](const Draws& draws) {
    for (size_t lane = 0; lane < draws.actions.size(); ++lane) {
      paths.actions[draws.first_rollout + lane].push_back(draws.actions[lane]);
      if (!draws.outputs.empty())
        paths.values[draws.first_rollout + lane].push_back(draws.outputs[0][lane]);
    }
  });
  return paths;
}

double share(const Paths& paths, size_t frame, size_t action) {
  const auto has = [&](const std::vector<size_t>& path) { return path[frame] == action; };
  return static_cast<double>(std::ranges::count_if(paths.actions, has)) /
         static_cast<double>(paths.actions.size());
}

// The mean of f over 40,000 draws lies within four standard errors of `expected`.
void check_mean(const std::string& law, double (*f)(double), double expected) {
  const std::string unit = law.starts_with("von_mises") ? "[rad]" : "";
  const Model model = policy("actions A\noutput v " + unit + "\nobserve A: v ~ " + law);
  double sum = 0;
  double squares = 0;
  for (const Series& path : roll(model, blank(model, 200), {0, 200}, 200).values) {
    for (const double value : path) {
      sum += f(value);
      squares += f(value) * f(value);
    }
  }
  const double n = 40'000;
  INFO(law);
  CHECK(sum / n == Approx(expected).margin(4 * std::sqrt((squares / n - sum * sum / n / n) / n)));
}

double itself(double x) { return x; }
double squared(double x) { return x * x; }

}  // namespace

TEST_CASE("each family's draws have its moments") {
  check_mean("normal(3, 2)", itself, 3);
  check_mean("normal(3, 2)", squared, 13);
  check_mean("student_t(-1, 2, 10)", itself, -1);
  check_mean("student_t(0, 2, 10)", squared, 4 * 10.0 / 8);
  // Half of a Cauchy distribution lies within one scale.
  check_mean("student_t(0, 1, 1)", [](double x) { return std::fabs(x) < 1 ? 1.0 : 0.0; }, 0.5);
  check_mean("gamma(5, 2)", itself, 5);
  check_mean("gamma(5, 2)", squared, 29);
  check_mean("gamma(1, 2)", squared, 5);
  check_mean("gamma(5, 2, 0.25)", itself, 3.75);
  check_mean("gamma(5, 2, 0.25)", [](double x) { return x == 0 ? 1.0 : 0.0; }, 0.25);
  check_mean("lognormal(1, 0.5)", itself, std::exp(1.125));
  check_mean("lognormal(1, 0.5)", squared, std::exp(2.5));
  check_mean("von_mises(3, 2)", [](double x) { return std::sin(x - 3); }, 0);
  check_mean(
      "von_mises(3, 2)", [](double x) { return std::cos(x - 3); },
      std::cyl_bessel_i(1, 2.0) / std::cyl_bessel_i(0, 2.0));
  check_mean("bernoulli(0.3)", itself, 0.3);
}

TEST_CASE("draws are independent across outputs, frames and rollouts") {
  const Model model = policy(
      "actions A\noutput a\noutput b\nobserve A: a ~ normal(0, 1)\nobserve A: b ~ normal(0, 1)");
  std::array<double, 3> products{};
  Series before(64);
  Simulator(model, blank(model, 1000), 0).run({0, 1000}, 0, 64, [&](const Draws& draws) {
    const double* a = draws.outputs[0];
    for (size_t lane = 0; lane < 64; ++lane) {
      products[0] += a[lane] * draws.outputs[1][lane];
      products[1] += a[lane] * before[lane];
      products[2] += a[lane] * a[(lane + 1) % 64];
    }
    before.assign(a, a + 64);
  });
  for (const double sum : products) CHECK(std::fabs(sum) < 4 * std::sqrt(64'000));
}

TEST_CASE("without feedback, the share of rollouts in each action is the policy's probability") {
  const std::string start = GENERATE("", "start B\n", "start A = 0.2, B = 0.1, C = 0.7\n");
  const Model model = policy("actions A, B, C\n" + start + R"(input x
    rule A -> B when x > 2 soft 1
    rule A -> C when chance(0.5)
    rule B -> B when x > 4
    rule B -> A when mean(x, 2) < 3 soft 2
    rule C -> * when chance(0.3))");
  const Table table = table_of({{0, 1, 5, 2, missing_value, 3}});
  const Beliefs exact = infer(model, table, replay(model, table), Mode::Policy);
  const size_t from = GENERATE(0, 3);
  const Paths paths = roll(model, table, {from, 6}, 10'000);
  for (size_t frame = from; frame < 6; ++frame) {
    for (size_t action = 0; action < 3; ++action)
      CHECK(share(paths, frame - from, action) == Approx(exact.at(frame)[action]).margin(0.02));
  }
}

TEST_CASE("a rollout reads its own draws as the evaluator reads a recording, from any frame") {
  const Model model = policy(R"(actions UP, DOWN
    start UP
    input push
    output v
    let past = coalesce(0.3 * prev(mean(v, 4)) + 0.2 * lag(v, 3) - 0.1 * highest(prev(v), 5), 0)
    let guess = past + push + prev(v, 7) / 4 + held(prev(v) > 1) / 8 + prev(lowest(v + push, 2), 0) / 9
    observe UP: v ~ normal(guess + 1, 1e-9)
    observe DOWN: v ~ normal(guess - 3, 1e-9)
    rule * -> * when chance(0.3))");
  Table table = blank(model, 40);
  for (size_t t = 0; t < 40; ++t) {
    table.columns[0][t] = std::sin(static_cast<double>(t));
    table.columns[1][t] = t == 22 ? missing_value : 2 + 2 * std::cos(static_cast<double>(t) / 2);
  }
  table.episodes = {{"a", "", 0, 10}, {"b", "", 10, 40}};
  const size_t from = GENERATE(10, 11, 13, 24, 28);
  const Paths paths = roll(model, table, {from, 40}, 70);
  for (const size_t rollout : {0, 33, 69}) {
    Table replayed = table;
    std::ranges::copy(paths.values[rollout], &replayed.columns[1][from]);
    const Series guess = evaluate(model.graph, std::array{model.find("guess")->node}, replayed)[0];
    for (size_t t = from; t < 40; ++t) {
      const double offset = paths.actions[rollout][t - from] == 0 ? 1 : -3;
      CHECK(paths.values[rollout][t - from] == Approx(guess[t] + offset).margin(1e-7));
    }
  }
}

TEST_CASE("a rollout knows the recorded outputs before its first frame, and no others") {
  const Model model = policy(R"(actions LOW, HIGH
    output v
    observe LOW: v ~ normal(prev(v, 0), 1)
    observe HIGH: v ~ normal(prev(v, 0) + 1, 1))");
  const Paths paths = roll(model, table_of({{1, 2, 0, 0}}), {2, 4}, 10'000);
  // Two steps of 1 each favour HIGH by half a nat.
  CHECK(share(paths, 0, 1) == Approx(1 / (1 + std::exp(-1.0))).margin(0.02));
  CHECK(roll(model, table_of({{1, 2, 50, -9}}), {2, 4}, 10'000).values == paths.values);
}

TEST_CASE("an action with a missing parameter is drawn only if the rules allow no other") {
  const Model model = policy(R"(actions A, B, C
    start A
    input a
    input b
    output v
    observe A: v ~ normal(a, 1)
    observe B: v ~ normal(b, 1)
    observe C: v ~ normal(a + b, 1)
    rule A -> C when chance(0.5)
    rule A -> B when a < 5 and chance(0.2))");
  const auto first_frame = [&](double a, double b) {
    return roll(model, table_of({{a}, {b}, {missing_value}}), {0, 1}, 4000);
  };
  CHECK(share(first_frame(0, 0), 0, 2) == Approx(0.5).margin(0.03));
  CHECK(share(first_frame(0, missing_value), 0, 0) == 1);
  const Paths stuck = first_frame(missing_value, 0);
  CHECK(share(stuck, 0, 1) == 0);
  CHECK(std::isnan(stuck.values[0][0]));
}

TEST_CASE("a rollout depends on the seed, but not on the threads or the other rollouts") {
  const Model model = policy(R"(actions A, B
    output v
    observe A: v ~ student_t(prev(v, 0) / 2, 1, 3)
    observe B: v ~ gamma(2, 1)
    rule * -> * when prev(v) > 1 soft 1)");
  Table table = blank(model, 60);
  table.episodes = {{"a", "", 0, 20}, {"b", "", 20, 25}, {"c", "", 25, 60}};
  const auto csv = [&](size_t threads, uint64_t seed) {
    std::string text;
    with_threads(threads, [&] {
      text = rollouts_csv(model, roll_out(model, table, stretches_of(table), 150, seed));
    });
    return text;
  };
  const std::string alone = csv(1, 5);
  CHECK(std::ranges::count(alone, '\n') == 60 * 150 + 1);
  CHECK((alone == csv(4, 5)));
  CHECK((alone != csv(1, 6)));
  CHECK(roll(model, table, {0, 20}, 3).values[2] == roll(model, table, {0, 20}, 100).values[2]);
}

TEST_CASE("a policy that reads what its output is made from is refused") {
  const std::string head = "actions A\ninput place\noutput step = place - prev(place)\n";
  CHECK_NOTHROW(check_feedback(policy(head + "observe A: step ~ normal(prev(step, 0), 1)")));
  CHECK_THROWS_AS(check_feedback(policy(head + "observe A: step ~ normal(prev(place, 0), 1)")),
                  UserError);
}

TEST_CASE("with dwell, rollouts start from the belief about the age, on any frame") {
  const std::string start = GENERATE("", "start B\n");
  const Model model = policy("actions A, B\n" + start + R"(input x
    rule A -> A when dwell(2) == 1
    rule A -> B when dwell(300) > 4 soft 0.5
    rule B -> A when hazard(0.05 * power(dwell(300), 2) * doubling(x, 1)))");
  Table table = table_of({Series(500)});
  for (size_t t = 0; t < table.frames(); t += 6) table.columns[0][t] = 8;
  table.episodes = {{"a", "", 0, 4}, {"b", "", 4, 500}};
  const Beliefs exact = infer(model, table, replay(model, table), Mode::Policy);
  const size_t from = GENERATE(4, 7, 484);
  const Paths paths = roll(model, table, {from, from + 8}, 10'000);
  for (size_t frame = 0; frame < 8; ++frame)
    CHECK(share(paths, frame, 0) == Approx(exact.at(from + frame)[0]).margin(0.02));
}

}  // namespace pilot::test
