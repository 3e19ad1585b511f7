#include "synth/objective/likelihood.hpp"

#include "lang/edit/reopen.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/fit/fit.hpp"
#include "synth/objective/labels.hpp"
#include "synth/search/learner.hpp"
#include "tests/support/random_program.hpp"
#include "tests/support/written_out.hpp"
#include "tests/synth/bench.hpp"

using namespace pilot;
using namespace pilot::test;

namespace {

std::vector<double> starts(const Model& model) {
  std::vector<double> values;
  for (const Parameter& parameter : model.parameters)
    values.push_back(parameter.start.value_or(0.4));
  return values;
}

// Gives how many derivatives were not 0.
size_t check_gradient(const Model& model, const Table& table, double label_noise = 0) {
  const Likelihood likelihood(model, table, 1e-12, label_noise);
  const std::vector<double> values = starts(model);
  const std::vector<double> gradient = likelihood.with_gradient(values).gradient;
  size_t live = 0;
  for (size_t i = 0; i < values.size(); ++i) {
    const auto at = [&](double step) {
      std::vector<double> moved = values;
      moved[i] += step;
      return likelihood.value(moved);
    };
    // At the edge of its range a number has no derivative, and under a huge sum no digits.
    const bool on_edge = model.parameters[i].role == Parameter::Role::Probability &&
                         (values[i] <= 0 || values[i] >= 1);
    if (on_edge || std::fabs(at(0)) > 1e6) continue;
    INFO("parameter " << i);
    CHECK(gradient[i] == Approx((at(1e-6) - at(-1e-6)) / 2e-6).epsilon(1e-3).margin(1e-3));
    live += gradient[i] != 0 ? 1 : 0;
  }
  return live;
}

// Three actions, in episodes of unequal length, with a third of the frames labelled.
Table short_episodes(Random& random, size_t count, size_t longest) {
  Table table{std::vector<Series>(2)};
  for (size_t i = 0; i < count; ++i) {
    table.episodes.push_back({"", "", table.frames(), table.frames() + 1 + random.below(longest)});
  }
  for (size_t t = 0; t < table.frames(); ++t) {
    table.columns[0].push_back(random.below(9) == 0 ? missing_value : 4 * random.uniform() - 2);
    table.columns[1].push_back(random.below(9) == 0 ? missing_value : 0.05 + 3 * random.uniform());
    table.labels.push_back(random.below(3) == 0 ? static_cast<int8_t>(random.below(3))
                                                : unlabelled);
  }
  return table;
}

const std::string head = "actions A, B, C\ninput x\noutput y\n";
const std::string observed =
    "observe A: y ~ normal(0, 1)\nobserve B: y ~ normal(1, 1)\nobserve C: y ~ normal(2, 0.7)\n";
const std::string rules =
    "rule A -> C when coalesce(x, 0) > 0.5 soft 0.3\nrule A -> A when chance(0.2)\n"
    "rule B -> A when x < 0 soft 1 or chance(0.1)\nrule A -> B when chance(0.15)\n"
    "rule B -> C when chance(0.15)\nrule C -> * when chance(0.15)\n";

// Adds up every path through the episode, and the frames that each spends in each action.
double over_all_paths(const Model& model, const Table& table, const Replay& replayed, size_t t,
                      size_t end, std::optional<size_t> from, double weight,
                      std::vector<double>& visits) {
  if (t == end) return weight;
  std::vector<double> moves(3, from ? 0 : 1.0 / 3);
  double reach = 1;
  for (size_t r = 0; r < model.rules.size(); ++r) {
    if (model.rules[r].from != from) continue;
    moves[model.rules[r].to] += reach * replayed.fires[r][t];
    reach *= 1 - replayed.fires[r][t];
  }
  if (from) moves[*from] += reach;
  double total = 0;
  for (size_t to = 0; to < 3; ++to) {
    if (table.labels[t] != unlabelled && table.labels[t] != static_cast<int8_t>(to)) continue;
    const double part =
        over_all_paths(model, table, replayed, t + 1, end, to,
                       weight * moves[to] * std::exp(replayed.evidence[to][t]), visits);
    visits[to] += part;
    total += part;
  }
  return total;
}

}  // namespace

TEST_CASE("forward-backward equals brute force on short, partly labelled episodes") {
  Random random(3);
  for (int round = 0; round < 40; ++round) {
    const Model model =
        compile(parse(head + (round % 2 == 0 ? "start B\n" : "") + observed + rules));
    const Table table = short_episodes(random, 1, 7);
    std::vector<double> visits(3);
    const double total = over_all_paths(model, table, replay(model, table), 0, table.frames(),
                                        model.start, 1, visits);
    const Likelihood::Result result = Likelihood(model, table, 0).with_gradient({});
    REQUIRE(result.value == Approx(std::log(total)).epsilon(1e-12).margin(1e-12));
    for (size_t a = 0; a < 3; ++a)
      REQUIRE(result.visits[a] == Approx(visits[a] / total).epsilon(1e-12).margin(1e-12));
  }
}

TEST_CASE("the search's lanes of floats score and fit as the doubles do") {
  const std::string start = GENERATE(as<std::string>{}, "", "start B\n");
  const std::string outputs = GENERATE(as<std::string>{}, observed, "");
  Random random(4);
  const Table table = short_episodes(random, 70, 30);
  const Settings settings;
  KernelCache kernels;
  Learner learner(reopen(parse(head + start + outputs + rules), Reopen::OnlyRules), table, settings,
                  kernels);
  // The doubles know no range of the data.
  for (Clause& condition : learner.candidate.sites) {
    for (Token& token : condition)
      std::tie(token.least, token.most) = std::pair(-infinity, infinity);
  }
  const double noise = GENERATE(0.0, 0.1);
  const auto policy = [&] { return compile_policy(parse(learner.text(learner.candidate, false))); };
  const auto in_doubles = [&] {
    return Likelihood(policy(), table, impossible_switch, noise).value({});
  };
  const auto scorer = learner.scorer({.label_noise = noise}, {.sharpness = 0});
  scorer->score(learner.candidate);
  const double before = in_doubles();
  CHECK(learner.candidate.fit == Approx(before).margin(0.02));
  scorer->fit_all(learner.candidate, {200, 1e-4});
  CHECK(learner.candidate.fit > before + 10);
  CHECK(learner.candidate.fit == Approx(in_doubles()).margin(0.1));
  // Had the lanes' gradient been wrong, the doubles would find more.
  if (!outputs.empty()) return;  // whose numbers would be opened too
  INFO(learner.text(learner.candidate, false));
  const Model reopened = compile(reopen(policy().program, Reopen::Numbers));
  NumberFit exact(reopened, table, starts(reopened), impossible_switch, noise);
  exact.improve({100, 1e-3});
  CHECK(exact.likelihood.value(exact.values) < learner.candidate.fit + 0.5);
}

TEST_CASE("the fit of modes is its formula on the rules' own belief, and is brought to a maximum") {
  Random random(6);
  const Table table = short_episodes(random, 70, 30);
  const Settings settings;
  const Tuning& tuning = settings.tuning;
  KernelCache kernels;
  Learner learner(reopen(parse(head + rules), Reopen::OnlyRules), table, settings, kernels);
  const auto scorer = learner.scorer({.modes = true}, {.sharpness = 0});
  Candidate& candidate = learner.candidate;
  scorer->score(candidate);

  const Model policy = compile_policy(parse(head + rules));
  const Beliefs beliefs = infer(policy, table, replay(policy, table), Mode::Policy);
  const ModeWeights weights(policy, table, tuning);
  double fit = 0;
  for (size_t t = 0; t < table.frames(); ++t) {
    if (table.labels[t] == unlabelled) continue;
    const double right = beliefs.at(t)[static_cast<uint8_t>(table.labels[t])];
    fit += weights.by_frame[t] * std::log(tuning.stray + (1 - tuning.stray) * right);
  }
  CHECK(candidate.fit == Approx(fit).margin(0.02));

  scorer->fit_all(candidate, {200, 1e-4});
  for (const Token& token : Hole().outside(candidate)) {
    for (const double step : {-0.1, 0.1}) {
      Token moved = token;
      moved.location = std::clamp(token.location + step, token.least, token.most);
      Candidate other = candidate;
      for (Clause& condition : other.sites) copy_numbers({moved}, condition);
      scorer->score(other);
      CHECK(other.fit < candidate.fit + 0.02);
    }
  }
}

TEST_CASE("gradients match finite differences for holes in every kind of place") {
  const std::string sketch = GENERATE(
      as<std::string>{}, "start ?\nobserve *: y ~ normal(?(0.3) * x + ?(1), ?(0.8))\n",
      "observe *: y ~ student_t(?(1), exp(?(0.1) * x), ?(4))\n",
      "observe *: y ~ gamma(?(1.2), ?(0.9), ?(0.1))\n",
      "observe *: y ~ lognormal(clamp(x, ?(-0.51), ?(0.73)), ?(0.8))\n",
      "output z = y * 40 [deg]\nobserve *: z ~ von_mises(atan2(x, ?(0.7)), ?(3))\n",
      "output z = y * 4 [deg]\nobserve *: z ~ von_mises(?(5), ?(40))\n",
      "output z = floor(y / 2)\nobserve *: z ~ bernoulli(?(0.3))\n",
      "let k = ?(0.6)\nrule A -> B when mean(abs(x - k), 3) > highest(sin(k * x * 1 [rad]), 4) "
      "soft k\n",
      "start A\nrule A -> B when lowest(hypot(coalesce(lag(x * ?(0.7), 2), 1), ?(1.1)), 3) < "
      "prev(sqrt(y * "
      "?(2)), "
      "?(0.3))\n",
      "rule A -> B when not (tan(atan(x / ?(2))) > ?(0.1) soft ?(0.5)) and chance(?(0.3) * prev(y) "
      "/ 4)\n",
      "rule A -> B when (if x > 0 then log(x * ?(2)) else coalesce(prev(x), ?(0.2))^2) > 0.3\n");
  INFO(sketch);
  Random random(5);
  const Table table = short_episodes(random, 12, 20);
  const Model model = compile(parse(head + sketch + "rule * -> * when chance(?(0.1))\n"));
  CHECK(check_gradient(model, table) == model.parameters.size());
  CHECK(check_gradient(model, table, 0.1) == model.parameters.size());
}

TEST_CASE("gradients match finite differences on random programs and frames") {
  size_t live = 0;
  for (uint64_t seed = 0; seed < 40; ++seed) {
    const Program policy = parse(random_program(seed));
    const Model model = compile(reopen(policy, Reopen::Numbers));
    INFO(print(model.program));
    live += check_gradient(model, random_table(model, seed, 3, 20));
  }
  CHECK(live > 60);
}

TEST_CASE("with dwell, the likelihood is that of the chain written out, and so is its gradient") {
  size_t live = 0;
  for (unsigned seed = 0; seed < 48; ++seed) {
    if (seed % 10 == 4) continue;  // doubles cannot hold those beliefs
    const AgedCase c(seed);
    INFO(c.text);
    const double noise = seed % 4 == 3 ? 0.1 : 0;
    const double leak = seed < 24 ? 1e-12 : 1e-3;
    const WrittenOut chain(c.model, c.table, true, noise, leak);
    const Likelihood::Result result = Likelihood(c.model, c.table, leak, noise).with_gradient({});
    CHECK(result.value == Approx(chain.log_likelihood).epsilon(1e-10));
    live += check_gradient(compile(reopen(c.model.program, Reopen::Numbers)), c.table, noise);
  }
  CHECK(live > 300);
}

TEST_CASE("many actions, with constant rules among others, equal the chain written out") {
  const std::string text = R"(actions A, B, C, D, E, F, G, H, I
input x
output y
observe A, D, G: y ~ normal(0, 1)
observe B, E, H: y ~ normal(1, 1)
observe C, F, I: y ~ normal(2, 0.7)
rule A -> E when chance(0.2)
rule A -> I when x > 0.5 soft 0.3
rule I -> I when chance(0.3)
rule I -> B when x < 0 soft 1
rule * -> * when chance(0.03)
)";
  Random random(7);
  const Table table = short_episodes(random, 3, 12);
  const Model policy = compile_policy(parse(text));
  const WrittenOut chain(policy, table, true, 0);
  const Likelihood::Result result = Likelihood(policy, table, 0).with_gradient({});
  CHECK(result.value == Approx(chain.log_likelihood).epsilon(1e-11));
  double switches = 0;
  for (size_t r = 0; r < chain.fired.size(); ++r)
    switches += policy.rules[r].from != policy.rules[r].to ? chain.fired[r] : 0;
  CHECK(result.switches == Approx(switches).epsilon(1e-10));
  CHECK(check_gradient(compile(reopen(policy.program, Reopen::Numbers)), table) > 60);
}
