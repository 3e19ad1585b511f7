#include "synth/search/readings.hpp"

#include <cmath>

namespace pilot {
namespace {

// If the inputs do cause the switches, the policy that was learned so is also the best on its own.
// That is refuted if new numbers, or the rival's rules, gain more there than they take to describe.
bool refutes_switches(Learner& learner, Candidate rival, Tuning tuning, const Effort& effort) {
  tuning.balance = 0;
  const std::unique_ptr<Scorer> judge = learner.scorer({.modes = true}, tuning);
  Candidate own = learner.candidate;
  judge->score(own);
  const double fit = own.fit;
  for (Candidate* one : {&own, &rival}) judge->fit_all(*one, effort);
  const auto numbers = static_cast<double>(learner.fitted_numbers(true));
  return std::max(own.fit - numbers - 2 * tuning.significance, rival.score()) > fit;
}

}  // namespace

bool prefers_modes(Learner& learner, const Candidate& rival, double first_fit, Scorer& strict,
                   const Effort& effort) {
  const auto kappa = [&](const Candidate& of) {
    return learner.figures(of).overall_kappa.value_or(1);
  };
  const Tuning& tuning = strict.tuning();
  // The scorer of modes would tell a policy that reads `dwell` the labels' own ages.
  const bool can_run = !learner.candidate.reads_dwell();
  Candidate refitted = can_run ? learner.candidate : rival;
  strict.fit_all(refitted, effort);
  // By the rule of succession, some new switches will fall beyond the thresholds that few have
  // placed. Each costs a policy of switches the whole run that follows, while modes recover.
  const double switches = strict.switches();
  const double before =
      kappa(learner.candidate) * switches / (switches + static_cast<double>(learner.size()) + 1e-9);
  const double after = std::max(kappa(rival), kappa(refitted));
  const double lead = after - before;
  const double luck = tuning.kappa_margin * std::sqrt((1 - after * after) / strict.runs());
  // Modes give up the timing of switches. More is known of it the more runs there are, and rules
  // that explain nearly all of it have found the cause.
  const double explained = 1 - learner.candidate.fit / std::min(first_fit, -1.0);
  const double needed = std::max(
      (1 - before) * std::min(strict.runs() / tuning.timed_runs, 1.0) / 3, std::pow(explained, 3));
  if (getenv("PR")) fprintf(stderr, "sw %.0f size %zu runs %.1f before %.3f after %.3f luck %.3f expl %.2f needed %.3f\n", switches, learner.size(), strict.runs(), before, after, luck, explained, needed);
  return lead > needed && (lead > luck || (can_run && refutes_switches(learner, rival, tuning, effort)));
}

}  // namespace pilot
