// The outer loop of the search: a stream of trials, each of which starts from one of the elite.
#include <algorithm>

#include "runtime/eval/parallel.hpp"
#include "synth/search/elite.hpp"
#include "synth/search/search.hpp"

namespace pilot {
namespace {

// A trial starts from the elite as it was this many trials before, on any number of threads.
constexpr size_t trials_at_once = 6;
constexpr double longest_batch = 32;
constexpr double annealing_share = 0.4;

}  // namespace

struct Search::Trial {
  Draft draft;
  Vocabulary vocabulary;
  bool wanted = true;
  std::vector<Clause> near_misses;
};

// Takes over, one source action at a time, whatever the other draft does better.
bool Search::merge(Draft& best, const Draft& other) const {
  const double before = best.score;
  for (size_t from = 0; from < model_.actions.size() && !context_.settings.interrupted(); ++from) {
    Draft trial = best;
    bool differs = false;
    const std::vector<size_t> sites =
        sites_where([&](const Rule& rule) { return rule.from == from; });
    for (const size_t site : sites) {
      differs = differs || structure_of(trial.sites[site]) != structure_of(other.sites[site]);
      trial.sites[site] = other.sites[site];
    }
    for (size_t i = 0; i < trial.order.size(); ++i) {
      if (model_.rules[i].from == from) trial.order[i] = other.order[i];
    }
    if (!differs || scorer_.outline().size_of(trial.sites) > context_.settings.max_size) continue;
    scorer_.fit(trial, sites, effort(10));
    if (trial.score > best.score + worthwhile) best = std::move(trial);
  }
  if (best.score == before) return false;
  scorer_.fit_all(best, effort(40));
  return true;
}

void Search::run_trial(Trial& trial, size_t number, Random& random) const {
  const size_t frames = scorer_.values().table().frames();
  const bool restart = frames < little_data && (number < 4 || number % 8 == 0);
  if (frames < little_data && !restart && number < trials_at_once) {
    climb(trial.draft, 2, random, [](const Draft&) {});
    return;
  }
  if (restart || number < trials_at_once || random.uniform() >= annealing_share) {
    trial.draft = shaken(std::move(trial.draft), restart, trial.near_misses, random);
    return;
  }
  const size_t steps = std::min<size_t>(4000, 30'000'000 / frames);
  trial.draft =
      anneal(context_, std::move(trial.draft), open_, trial.vocabulary, rate_, steps, random);
  scorer_.fit_all(trial.draft, effort(40));
}

bool Search::explore(Draft& best, double work) {
  if (open_.empty()) return true;
  // On little data a climb keeps only one thread busy, so there it is one of the first trials.
  if (scorer_.values().table().frames() >= little_data) best = climb(best, 2);
  const Settings& settings = context_.settings;
  const size_t patience = std::clamp<size_t>(10 * open_.size(), 32, 120);
  const uint64_t stream = mix(settings.seed, ++rounds_);
  Random choices(stream);
  Elite elite(best, margin());
  Vocabulary vocabulary;
  vocabulary.learn(best.sites);
  std::vector<Trial> trials(trials_at_once, {best});
  size_t done = 0;
  size_t idle = 0;
  const auto goes_on = [&] { return idle < patience && !settings.interrupted(); };

  const auto run = [&](size_t i) {
    Trial& trial = trials[(done + i) % trials_at_once];
    Random random(mix(stream, done + i));
    if (trial.wanted) run_trial(trial, done + i, random);
  };
  const auto take = [&](size_t i) {
    Trial& trial = trials[(done + i) % trials_at_once];
    if (!trial.wanted) return;
    vocabulary.learn(trial.near_misses);
    vocabulary.learn(trial.draft.sites);
    const double before = elite.best().score;
    Draft crossed = elite.best();
    elite.offer(trial.draft);
    if (trial.draft.score > before) std::swap(crossed, trial.draft);
    if (merge(crossed, trial.draft)) elite.offer(std::move(crossed));
    idle = elite.best().score > before + 0.5 + 1e-3 * scorer_.switches() ? 0 : idle + 1;
    settings.progress(
        {"searching", context_.tally.candidates, scorer_.outline().size_of(elite.best().sites)});
    trial = {elite.pick(choices), vocabulary, goes_on()};
  };

  // The work done is the same on any number of threads only between batches.
  const uint64_t begin = scorer_.work;
  for (double batch = 2 * trials_at_once; batch >= 4 && goes_on();) {
    parallel_in_order(static_cast<size_t>(batch), trials_at_once, run, take);
    done += static_cast<size_t>(batch);
    best = elite.best();
    on_round_(best);
    const auto spent = static_cast<double>(scorer_.work - begin);
    batch = std::min(static_cast<double>(done) * (work / spent - 1), longest_batch);
  }
  return idle >= patience;
}

}  // namespace pilot
