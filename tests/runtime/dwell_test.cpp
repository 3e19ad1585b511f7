// Inference with `dwell` against the chain written out over (action, age).
#include <cmath>
#include <numeric>

#include "runtime/eval/vectors.hpp"
#include "runtime/infer/ages.hpp"
#include "runtime/metrics/figures.hpp"
#include "tests/support/testing.hpp"
#include "tests/support/written_out.hpp"

namespace pilot::test {
namespace {

void check_beliefs(const Beliefs& found, const std::vector<Series>& wanted) {
  double worst = 0;
  for (size_t t = 0; t < wanted.size(); ++t) {
    for (size_t a = 0; a < found.actions; ++a) {
      const double gap = std::fabs(found.at(t)[a] - wanted[t][a]);
      if (!(gap <= worst)) worst = std::isnan(gap) ? infinity : gap;
    }
  }
  CHECK(worst < 1e-8);
}

void check_modes(const Model& model, const Table& table) {
  const Replay replayed = replay(model, table);
  const WrittenOut chain(model, table, true);
  check_beliefs(infer(model, table, replayed, Mode::Policy),
                WrittenOut(model, table, false).filtered);
  check_beliefs(infer(model, table, replayed, Mode::Filter), chain.filtered);
  const Beliefs smoothed = infer(model, table, replayed, Mode::Smooth);
  check_beliefs(smoothed, chain.smoothed);
  CHECK(std::reduce(smoothed.log_likelihood.begin(), smoothed.log_likelihood.end()) ==
        Approx(chain.log_likelihood).epsilon(1e-11));
  const Beliefs decoded = infer(model, table, replayed, Mode::Viterbi);
  std::vector<size_t> path(table.frames());
  for (size_t t = 0; t < path.size(); ++t) path[t] = decoded.likeliest(t);
  CHECK(chain.log_probability(path) == Approx(chain.best).epsilon(1e-11));
}

}  // namespace

TEST_CASE("with dwell, all four modes equal the chain written out") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const AgedCase c(seed);
    INFO(c.text);
    check_modes(c.model, c.table);
  }
}

TEST_CASE("a belief is carried from block to block, and from chunk to chunk") {
  // So many rules make the blocks short.
  std::string text =
      "actions A, B\ninput x\noutput y\nobserve A: y ~ normal(-1, 1)\nobserve B: y ~ normal(1, "
      "1)\n";
  const std::string age = GENERATE("dwell(6)", "2");
  for (int i = 0; i < 30; ++i)
    text += "rule A -> B when hazard(0.002 * " + age + ")\nrule B -> A when x > " + age +
            " + 3 soft 1\n";
  const Table table = AgedCase(0, 500).table;
  REQUIRE(table.frames() > 600);
  check_modes(compile_policy(parse(text)), table);
}

TEST_CASE("each number of actions that has a sweep of its own equals the chain written out") {
  const Table table = AgedCase(0).table;
  std::string text = "input x\noutput y\nobserve A0: y ~ normal(0, 1)\nrule A0 -> A0 when x > 0\n";
  std::string actions = "actions A0";
  for (const std::string name : {"1", "2", "3", "4", "5"}) {
    check_modes(compile_policy(parse(actions + "\n" + text + "rule * -> * when chance(0.1)")),
                table);
    actions += ", A" + name;
    text += "observe A" + name + ": y ~ normal(" + name + " / 3, 1)\nrule A" + name +
            " -> A0 when x > 1 soft 1\n";
  }
}

TEST_CASE("with dwell, hindsight equals the chain written out") {
  size_t compared = 0;
  for (unsigned seed = 1; seed < 90; seed += 2) {
    const AgedCase c(seed);
    INFO(c.text);
    const Replay replayed = replay(c.model, c.table);
    const Hindsight found = hindsight(c.model, c.table, replayed);
    const WrittenOut chain(c.model, c.table, true, 0);
    REQUIRE((found.impossible_switches > 0) == !std::isfinite(chain.log_likelihood));
    if (found.impossible_switches > 0) continue;
    ++compared;
    CHECK(joint_log_likelihood(c.model, c.table, replayed) ==
          Approx(chain.log_likelihood).epsilon(1e-11));
    check_beliefs(found.beliefs, chain.smoothed);
    for (size_t r = 0; r < chain.fired.size(); ++r)
      CHECK(found.counts[r].fired == Approx(chain.fired[r]).margin(1e-9));

    // Averaged over the ages, the rules filter as they do with them.
    Replay mean = averaged(c.model, c.table, replayed, Given::OutputsAndLabels);
    mean.reads_dwell.assign(mean.reads_dwell.size(), false);
    CHECK(joint_log_likelihood(c.model, c.table, mean) ==
          Approx(chain.log_likelihood).epsilon(1e-11));
  }
  CHECK(compared > 25);
}

TEST_CASE("dwell is 1 where rules first apply and after a switch, and a shield does not reset it") {
  const auto path = [](const std::string& start) {
    const Model model = compile_policy(parse("actions A, B\ninput x\n" + start + R"(
rule A -> A when dwell(9) == 2
rule A -> B when dwell(9) >= 2
rule B -> A when dwell(2) == 2)"));
    const Table table = table_of({Series(8)});
    const Beliefs beliefs = infer(model, table, replay(model, table), Mode::Policy);
    std::string letters;
    for (size_t t = 0; t < table.frames(); ++t) letters += "AB"[beliefs.likeliest(t)];
    return letters;
  };
  CHECK(path("start A") == "AABBAAAB");
  CHECK(path("start A = 1, B = 0") == "AAABBAAA");
}

TEST_CASE("median ages are those of the chain written out, whether or not rules read dwell") {
  constexpr size_t ages = WrittenOut::ages;
  for (unsigned seed = 0; seed < 40; ++seed) {
    if (seed % 10 == 4) continue;  // doubles cannot hold those beliefs
    const AgedCase c(seed);
    const double noise = seed % 4 == 3 ? 0.1 : 0;
    const WrittenOut chain(c.model, c.table, true, noise, impossible_switch);
    const MedianAges found = median_ages(c.model, c.table, {}, noise, 5);
    for (size_t t = 0; t < c.table.frames(); ++t) {
      double most = 0;
      double likeliest = 1;
      for (size_t a = 0; a < 3; ++a) {
        const double* belief = &chain.before[t][a * ages];
        const double total = std::accumulate(belief, belief + ages, 0.0);
        size_t age = 1;
        while (age < 5 && std::accumulate(belief, belief + age, 0.0) < total / 2) ++age;
        CAPTURE(seed, t, a, total);
        CHECK(found.by_action[a][t] == double(age));
        if (total > most) likeliest = double(age);
        most = std::max(most, total);
      }
      CHECK(found.likeliest[t] == likeliest);
    }
  }
}

TEST_CASE("the quick exponentials and logarithm agree with libm") {
  Series x{0, -1e-300, 1e-17, -708, -740, -800, 709.7, 710, infinity, -infinity};
  for (int i = -600; i <= 600; ++i) x.insert(x.end(), {i * 1.173, i * 1.173e-3});
  const auto check = [&](auto quick, auto exact) {
    Series found(x.size());
    quick(x.data(), found.data(), x.size());
    for (size_t i = 0; i < x.size(); ++i) {
      CAPTURE(x[i]);
      REQUIRE(found[i] == Approx(exact(x[i])).epsilon(1e-15).margin(1e-322));
    }
  };
  check(quick_exp, [](double v) { return std::exp(v); });
  check(quick_expm1, [](double v) { return std::expm1(v); });
  check(quick_sigmoid, [](double v) { return 1 / (1 + std::exp(-v)); });
  for (double& value : x) value = std::exp(std::clamp(value, -700.0, 700.0));
  check(quick_log, [](double v) { return std::log(v); });
}

}  // namespace pilot::test
