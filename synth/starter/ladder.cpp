#include "synth/starter/ladder.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "lang/check/statements.hpp"
#include "runtime/eval/parallel.hpp"
#include "synth/fit/optimum.hpp"
#include "synth/fit/splits.hpp"
#include "synth/fit/tuning.hpp"

namespace pilot::starter {
namespace {

constexpr size_t splits_tried = 2;
// Rounds of EM: to tell the better of two starts, and to settle.
constexpr size_t trial_rounds = 6;
constexpr size_t final_rounds = 12;

std::vector<size_t> all_of(const Ladder::Result& result) {
  std::vector<size_t> actions(result.model.actions.size());
  std::iota(actions.begin(), actions.end(), 0);
  return actions;
}

// The upper half of the action whose frames scatter most. A law that reads the past hides that from
// the tests of misfit.
Halves by_level(const Series& values, const ByAction& weights) {
  Halves widest;
  for (size_t action = 0; action < weights.size(); ++action) {
    std::vector<uint32_t> frames;
    for (uint32_t t = 0; t < values.size(); ++t) {
      if (weights[action][t] > 0.5 && std::isfinite(values[t])) frames.push_back(t);
    }
    if (frames.empty()) continue;
    std::ranges::stable_sort(frames, {}, [&](uint32_t t) { return values[t]; });
    const size_t count = frames.size();
    const double scatter =
        (values[frames[3 * count / 4]] - values[frames[count / 4]]) * static_cast<double>(count);
    if (scatter > widest.misfit)
      widest = {action, scatter, {frames.begin() + std::ssize(frames) / 2, frames.end()}};
  }
  return widest;
}

}  // namespace

Ladder::Ladder(SketchFor sketch, const Table& whole, const Table& training)
    : sketch_(std::move(sketch)), whole_(whole), training_(training) {
  const ByAction all{Series(training.frames(), 1)};
  levels_ = search(1).fitted(search(1).plainest(), &all, 1);
  best_[1] = with_best_laws(levels_);
}

const LawSearch& Ladder::search(size_t actions) {
  if (!searches_.contains(actions))
    searches_.try_emplace(actions, *check(sketch_(actions)), whole_, training_, settings_, tally_);
  return searches_.at(actions);
}

Ladder::Result Ladder::refitted(const Result& from, const std::vector<size_t>& sources,
                                const ByAction& weights, size_t rounds) {
  const std::vector<Site>& before = search(from.model.actions.size()).sketch().sites;
  const std::vector<Site>& sites = search(sources.size()).sketch().sites;
  LawSearch::Choices answers;
  for (size_t site = 0; site < sites.size(); ++site) {
    const auto giver = std::ranges::find_if(before, [&](const Site& other) {
      return other.output == sites[site].output && other.action == sources[sites[site].action];
    });
    Option& law = answers[site] = from.answers.at(giver - before.begin());
    if (!law.light.empty()) law.text = law.light;
  }
  return search(sources.size()).fitted(std::move(answers), &weights, rounds);
}

Ladder::Result Ladder::split(const Result& from) {
  const Laws laws(from.model, training_, from.hmm.values);
  std::vector<Halves> splits = worst_first(laws, from.hmm);
  std::set<size_t> seen;
  std::erase_if(splits, [&](const Halves& one) { return !seen.insert(one.action).second; });
  splits.resize(std::min(splits.size(), splits_tried));
  splits.push_back(by_level(laws.first_output(), from.hmm.weights));
  search(from.model.actions.size() + 1);
  std::vector<Result> trials(splits.size());
  parallel_for(trials.size(), [&](size_t i) {
    ByAction weights = from.hmm.weights;
    weights.emplace_back(training_.frames());
    for (const uint32_t t : splits[i].half)
      std::swap(weights.back()[t], weights[splits[i].action][t]);
    std::vector<size_t> sources = all_of(from);
    sources.push_back(splits[i].action);
    trials[i] = refitted(from, sources, weights, trial_rounds);
  });
  return std::move(*std::ranges::max_element(trials, {}, &Result::score));
}

Ladder::Result Ladder::after(const Merge& merge, const Result& from) {
  ByAction weights = merged(from.hmm.weights, merge);
  std::vector<size_t> sources = all_of(from);
  std::erase(weights, Series());
  std::erase(sources, merge.from);
  return refitted(from, sources, weights, trial_rounds);
}

Ladder::Result Ladder::resplit(Result from) {
  const std::vector<Merge> merges =
      merges_of(Laws(from.model, training_, from.hmm.values), from.hmm);
  if (from.hmm.weights.size() < 4 || merges.empty() || merges[0].loss > fit_tuning.spare_loss)
    return from;
  Result other = split(after(merges[0], from));
  return other.score > from.score ? std::move(other) : std::move(from);
}

void Ladder::share_regressions(const Result& giver) {
  const std::vector<Site>& sites = search(giver.model.actions.size()).sketch().sites;
  const std::vector<Site>& own = search(levels_.model.actions.size()).sketch().sites;
  for (const auto& [site, law] : giver.answers) {
    for (auto& [place, plain] : levels_.answers) {
      if (!law.constant && !law.reads_past && plain.constant &&
          own[place].output == sites[site].output)
        plain = law;
    }
  }
}

Ladder::Result Ladder::with_best_laws(const Result& from) {
  const LawSearch& own = search(from.model.actions.size());
  return own.fitted(own.chosen(from.answers, from.hmm.weights), &from.hmm.weights, final_rounds);
}

void Ladder::climb(bool any_laws) {
  const size_t count = best_.size() + 1;
  const double before = levels_.hmm.fit;
  const double slight = fit_tuning.large_gain(training_.frames());
  if (any_laws) best_[count] = with_best_laws(resplit(split(best_.at(count - 1))));
  if (!levels_gain_ && any_laws) return;
  if (any_laws) share_regressions(best_.at(count));
  levels_ = resplit(split(levels_));
  const double gain = levels_.hmm.fit - before;
  levels_gain_ = gain > slight;
  double lead = -infinity;
  for (const auto& [actions, result] : best_)
    lead = std::max(lead, result.hmm.fit - levels_.hmm.fit);
  // Other laws for the levels' frames are worth choosing only if those may yet win.
  const auto rungs_left = static_cast<double>(any_laws ? fit_tuning.most_actions + 2 - count : 0);
  Result own = lead < slight + gain * rungs_left ? with_best_laws(levels_) : levels_;
  if (!any_laws || own.score > best_[count].score) best_[count] = std::move(own);
}

void Ladder::descend(size_t actions) {
  const Result& from = best_.at(actions);
  const std::vector<Merge> merges =
      merges_of(Laws(from.model, training_, from.hmm.values), from.hmm);
  if (merges.empty()) return;
  Result found = with_best_laws(after(merges[0], from));
  if (found.score > best_.at(actions - 1).score) best_.at(actions - 1) = std::move(found);
}

}  // namespace pilot::starter
