// Exact inference against a sum over every path, on short random episodes.
#include <fmt/core.h>

#include <cmath>
#include <random>

#include "runtime/metrics/figures.hpp"
#include "tests/support/testing.hpp"

namespace pilot::test {
namespace {

constexpr size_t actions = 3;

struct Case {
  Model model;
  Table table;
  Replay replayed;
};

Case random_case(unsigned seed) {
  std::mt19937 random(seed);
  const auto number = [&] { return double(random() % 4001) / 1000 - 2; };
  std::string text = "actions A, B, C\ninput x\noutput y\n";
  text += std::array{"", "start B\n", "start A = 0.2, C = 0.8\n"}[seed % 3];
  for (const char action : {'A', 'B', 'C'})
    text += fmt::format("observe {}: y ~ normal({}, 0.7)\n", action, number());
  for (size_t rules = 2 + random() % 7; rules-- > 0;) {
    text += fmt::format("rule {} -> {} when x > {}{}\n", "ABC"[random() % 3], "ABC"[random() % 3],
                        number(), random() % 4 == 0 ? "" : " soft 0.8");
  }
  if (seed % 2 == 0)
    text += seed % 4 == 0 ? "rule * -> * when chance(0.2)" : "rule * -> * when chance(1e-8)";
  std::vector<Series> columns(2, Series(1 + random() % 5));
  for (Series& column : columns) {
    for (double& value : column) value = random() % 8 == 0 ? missing_value : number();
  }
  Case made{compile_policy(parse(text)), table_of(columns)};
  made.replayed = replay(made.model, made.table);
  return made;
}

// The chance that each rule decides, and then that none does.
Series outcomes(const Case& c, size_t t, size_t from) {
  Series shares;
  double rest = 1;
  for (size_t i = 0; i < c.model.rules.size(); ++i) {
    shares.push_back(c.model.rules[i].from == from ? rest * c.replayed.fires[i][t] : 0);
    rest -= shares.back();
  }
  shares.push_back(rest);
  return shares;
}

double transition(const Case& c, size_t t, std::optional<size_t> from, size_t to) {
  if (!from) return c.replayed.first[to];
  const Series shares = outcomes(c, t, *from);
  double p = *from == to ? shares.back() : 0;
  for (size_t i = 0; i < c.model.rules.size(); ++i) p += c.model.rules[i].to == to ? shares[i] : 0;
  return p;
}

struct Path {
  std::vector<size_t> steps;
  double weight = 1;
};

// Every path, weighing the outputs of the first `weighed` frames and the table's labels.
std::vector<Path> paths(const Case& c, size_t weighed) {
  std::vector<Path> all{{}};
  for (size_t t = 0; t < c.table.frames(); ++t) {
    std::vector<Path> longer;
    for (const Path& path : all) {
      for (size_t a = 0; a < actions; ++a) {
        Path& next = longer.emplace_back(path);
        next.weight *= transition(c, t, t == 0 ? c.model.start : path.steps.back(), a);
        if (t < weighed) next.weight *= std::exp(c.replayed.evidence[a][t]);
        if (!c.table.labels.empty() && c.table.labels[t] != unlabelled &&
            c.table.labels[t] != int(a))
          next.weight = 0;
        next.steps.push_back(a);
      }
    }
    all = std::move(longer);
  }
  return all;
}

double mass(const std::vector<Path>& all, auto share) {
  double sum = 0;
  for (const Path& path : all) sum += path.weight > 0 ? path.weight * share(path.steps) : 0;
  return sum;
}

double mass(const std::vector<Path>& all) {
  return mass(all, [](const auto&) { return 1; });
}

void check_belief(const Beliefs& beliefs, const std::vector<Path>& all, size_t t) {
  for (size_t a = 0; a < actions; ++a) {
    const double wanted = mass(all, [&](const auto& steps) { return steps[t] == a; }) / mass(all);
    CHECK(beliefs.at(t)[a] == Approx(wanted).margin(1e-12).epsilon(0));
  }
}

}  // namespace

TEST_CASE("all four modes equal brute force") {
  for (unsigned seed = 0; seed < 90; ++seed) {
    CAPTURE(seed);
    const Case c = random_case(seed);
    const auto run = [&](Mode mode) { return infer(c.model, c.table, c.replayed, mode); };
    const auto all = paths(c, c.table.frames());
    const Path best = std::ranges::max(all, {}, &Path::weight);
    std::vector<size_t> decoded;
    for (size_t t = 0; t < c.table.frames(); ++t) {
      check_belief(run(Mode::Policy), paths(c, 0), t);
      check_belief(run(Mode::Filter), paths(c, t + 1), t);
      check_belief(run(Mode::Smooth), all, t);
      decoded.push_back(run(Mode::Viterbi).likeliest(t));
    }
    CHECK(mass(all, [&](const auto& steps) { return steps == decoded; }) == Approx(best.weight));
    CHECK(*figures(c.model, c.table, c.replayed).log_likelihood * double(c.table.frames()) ==
          Approx(std::log(mass(all))).margin(1e-10));
  }
}

TEST_CASE("hindsight on partly labelled frames equals brute force") {
  for (unsigned seed = 0; seed < 90; ++seed) {
    CAPTURE(seed);
    Case c = random_case(seed);
    const Path likely = std::ranges::max(paths(c, 0), {}, &Path::weight);
    for (size_t t = 0; t < c.table.frames(); ++t)
      c.table.labels.push_back((t + seed) % 2 == 0 ? unlabelled : int8_t(likely.steps[t]));
    const auto all = paths(c, c.table.frames());
    const Hindsight found = hindsight(c.model, c.table, c.replayed);
    CHECK(found.impossible_switches == 0);
    CHECK(joint_log_likelihood(c.model, c.table, c.replayed) ==
          Approx(std::log(mass(all))).margin(1e-10));
    Series totals(c.model.rules.size());
    for (size_t t = 0; t < c.table.frames(); ++t) {
      check_belief(found.beliefs, all, t);
      for (size_t i = 0; i < c.model.rules.size(); ++i) {
        const double wanted = mass(all, [&](const auto& steps) {
          const auto from = t == 0 ? c.model.start : steps[t - 1];
          if (!from || steps[t] != c.model.rules[i].to) return 0.0;
          return outcomes(c, t, *from)[i] / transition(c, t, from, steps[t]);
        });
        totals[i] += wanted / mass(all);
        if (c.model.rules[i].comparisons.empty()) continue;
        CHECK(found.trials[c.model.rules[i].statement].fired[t] ==
              Approx(wanted / mass(all)).margin(1e-6));
      }
    }
    for (size_t i = 0; i < totals.size(); ++i)
      CHECK(found.counts[i].fired == Approx(totals[i]).margin(1e-12));
  }
}

TEST_CASE("a labelled switch that no rule allows costs the fixed penalty") {
  const Model model =
      compile_policy(parse("actions A, B\nstart A\ninput x\nrule A -> B when x > 0"));
  Table table = table_of({{0, 1, 0, 1}});
  table.labels = {0, 1, 0, 1};
  const Replay replayed = replay(model, table);
  CHECK(joint_log_likelihood(model, table, replayed) == Approx(std::log(impossible_switch)));
  const Hindsight found = hindsight(model, table, replayed);
  CHECK(found.impossible_switches == 1);
  CHECK(found.trials[3].fired == std::vector<float>{0, 1, 0, 1});
  CHECK(found.trials[3].passed == std::vector<float>{1, 0, 0, 0});
}

TEST_CASE("a fitted chance takes one number, not one for each frame") {
  const Model sketch = compile(parse(
      "actions A, B\ninput x\nrule A -> B when chance(?)\nrule B -> A when x > 0 and chance(?)\n"));
  const Replay replayed = replay(sketch, table_of({{1, -1, 1}}), Series{0.25, 0.5});
  CHECK((replayed.fires[0].is_constant() && replayed.passes[0].is_constant()));
  CHECK(replayed.passes[0][2] == 0.75);
  CHECK((replayed.fires[1][0] == 0.5 && replayed.fires[1][1] == 0));
}

TEST_CASE("evidence far beyond a double's range is still weighed") {
  const Model model = compile_policy(parse(R"(actions A, B
output y
observe A: y ~ normal(0, 1)
observe B: y ~ normal(100, 1))"));
  const Table table = table_of({{0, 100, 100}});
  const Replay replayed = replay(model, table);
  CHECK(infer(model, table, replayed, Mode::Filter).at(1)[1] == Approx(0.5));
  CHECK(infer(model, table, replayed, Mode::Smooth).at(0)[1] == Approx(1));
}

}  // namespace pilot::test
