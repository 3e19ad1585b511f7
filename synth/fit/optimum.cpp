#include "synth/fit/optimum.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/eval/parallel.hpp"
#include "synth/features/statistics.hpp"
#include "synth/fit/splits.hpp"
#include "synth/fit/tuning.hpp"
#include "synth/objective/labels.hpp"

namespace pilot {
namespace {

// Trials come in pairs on any number of threads, so that the result does not depend on it.
constexpr size_t at_once = 2;

class Optimizer {
 public:
  explicit Optimizer(const BaumWelch& em)
      : em_(em),
        laws_(em.laws()),
        actions_(laws_.model().actions.size()),
        clear_gain_(fit_tuning.clear_gain(laws_.table().frames())) {}

  // Gives whether nothing then speaks for a better optimum: no law misfits, and no action is spare.
  bool split_and_merge(Hmm& hmm) const {
    for (size_t tries = fit_tuning.moves; tries > 0 && !em_.interrupted();) {
      const std::vector<Halves> splits = worst_first(laws_, hmm);
      const std::vector<Merge> merges = merges_of(laws_, hmm);
      if (splits.empty() || merges.empty() ||
          (splits[0].misfit < fit_tuning.misfit && merges[0].loss > fit_tuning.spare_loss))
        return true;
      const double before = hmm.fit;
      if (!move(hmm, splits, merges, tries)) break;
      if (hmm.fit > before + fit_tuning.large_gain(laws_.table().frames()))
        tries = fit_tuning.moves;
    }
    return false;
  }

  Hmm grown(const Hmm& start) const {
    std::vector<size_t> open;
    for (size_t a = 0; a < actions_; ++a) {
      if (!laws_.own(a).empty()) open.push_back(a);
    }
    if (open.size() < 2) return start;
    ByAction weights = start.weights;
    for (const size_t a : std::span(open).subspan(1)) weights = merged(weights, {a, open[0]});
    Hmm hmm = em_.from_weights(start.values, weights);
    for (const size_t a : std::span(open).subspan(1)) {
      const std::vector<Halves> splits = worst_first(laws_, hmm);
      std::vector<Hmm> trials(std::min(splits.size(), at_once));
      parallel_for(trials.size(), [&](size_t i) {
        trials[i] = split(hmm.values, hmm.weights, splits[i], a);
        em_.improve(trials[i], fit_tuning.rounds / 5);
      });
      if (trials.empty() || em_.interrupted()) return start;
      hmm = std::move(*std::ranges::max_element(trials, {}, &Hmm::fit));
    }
    em_.improve(hmm, fit_tuning.rounds);
    return is_sound(hmm) ? hmm : start;
  }

  // Each action takes an equal share of the frames, by the level of the first output. A law that
  // reads the output's past hides that level from the splits.
  Hmm by_level(const Hmm& start) const {
    const Series& values = laws_.first_output();
    const Series sorted = sorted_finite(values);
    if (sorted.empty()) return start;
    ByAction weights(actions_, Series(values.size()));
    for (size_t t = 0; t < values.size(); ++t) {
      if (!std::isfinite(values[t])) continue;
      const size_t below = std::ranges::lower_bound(sorted, values[t]) - sorted.begin();
      weights[below * actions_ / sorted.size()][t] = 1;
    }
    Hmm hmm = em_.from_weights(start.values, std::move(weights));
    em_.improve(hmm, fit_tuning.rounds, start.fit);
    return hmm;
  }

  bool beats(const Hmm& trial, const Hmm& best) const {
    return trial.fit > best.fit + clear_gain_ && is_sound(trial);
  }

 private:
  // A law on no more frames than it has numbers fits them exactly, and says nothing.
  bool is_sound(const Hmm& hmm) const {
    for (size_t a = 0; a < actions_; ++a) {
      const double frames = hmm.frames_in(a);
      if (frames > 0.5 && frames < static_cast<double>(laws_.own(a).size()) + 0.5) return false;
    }
    return true;
  }

  Hmm split(std::vector<double> values, ByAction weights, const Halves& halves, size_t into) const {
    weights[into].assign(laws_.table().frames(), 0);
    for (const uint32_t t : halves.half) std::swap(weights[into][t], weights[halves.action][t]);
    for (size_t k = 0; laws_.alike(into, halves.action) && k < laws_.own(into).size(); ++k)
      values[laws_.own(into)[k]] = values[laws_.own(halves.action)[k]];
    return em_.from_weights(std::move(values), std::move(weights));
  }

  // Takes the first move that gains, going by the sum of the ranks of its split and its merge.
  bool move(Hmm& hmm, const std::vector<Halves>& splits, const std::vector<Merge>& merges,
            size_t& tries) const {
    std::vector<std::pair<const Merge*, const Halves*>> moves;
    for (size_t sum = 0; sum < splits.size() + merges.size(); ++sum) {
      for (size_t m = 0; m <= sum && m < merges.size(); ++m) {
        if (sum - m < splits.size()) moves.emplace_back(&merges[m], &splits[sum - m]);
      }
    }
    moves.resize(std::min(moves.size(), tries));
    for (size_t done = 0; done < moves.size() && !em_.interrupted(); done += at_once) {
      std::vector<Hmm> trials(std::min(at_once, moves.size() - done));
      tries -= trials.size();
      parallel_for(trials.size(), [&](size_t i) {
        const auto [merge, chosen] = moves[done + i];
        // To split an action that has just left is to give half of it back.
        Halves halves = *chosen;
        if (halves.action == merge->from) halves.action = merge->into;
        trials[i] = split(hmm.values, merged(hmm.weights, *merge), halves, merge->from);
        em_.improve(trials[i], fit_tuning.rounds, hmm.fit + clear_gain_);
      });
      const double before = hmm.fit;
      for (Hmm& trial : trials) {
        if (beats(trial, hmm)) hmm = std::move(trial);
      }
      if (hmm.fit > before) return true;
    }
    return false;
  }

  const BaumWelch& em_;
  const Laws& laws_;
  size_t actions_;
  double clear_gain_;
};

ByAction label_weights(const Table& table, size_t actions) {
  ByAction weights(actions, Series(table.frames()));
  for (size_t t = 0; t < table.frames(); ++t) {
    if (table.labels[t] != unlabelled) weights[table.labels[t]][t] = 1;
  }
  return weights;
}

}  // namespace

Hmm fit_hmm(const BaumWelch& em, std::vector<double> values, bool thorough) {
  const Table& table = em.laws().table();
  const bool labelled = has_labels(table);
  Hmm start = labelled ? em.from_weights(std::move(values),
                                         label_weights(table, em.laws().model().actions.size()))
                       : em.from_values(std::move(values));
  if (labelled && std::ranges::count(table.labels, unlabelled) == 0) return start;
  em.improve(start, fit_tuning.rounds / (thorough ? 1 : 5));
  if (!thorough) return start;
  const Optimizer optimizer(em);
  if (labelled) {
    optimizer.split_and_merge(start);
    return start;
  }
  if (Hmm other = optimizer.by_level(start); optimizer.beats(other, start))
    start = std::move(other);
  if (optimizer.split_and_merge(start)) return start;
  Hmm other = optimizer.grown(start);
  if (std::fabs(other.fit - start.fit) > 1) optimizer.split_and_merge(other);
  return optimizer.beats(other, start) ? other : start;
}

std::vector<Halves> worst_first(const Laws& laws, const Hmm& hmm) {
  std::vector<std::vector<Halves>> found(hmm.weights.size());
  parallel_for(found.size(),
               [&](size_t a) { found[a] = splits_of(laws, a, hmm.values, hmm.weights[a]); });
  std::vector<Halves> all;
  for (auto& some : found) std::ranges::move(some, std::back_inserter(all));
  std::ranges::stable_sort(all, std::greater(), &Halves::misfit);
  return all;
}

bool misfits(const Laws& laws, const Hmm& hmm) {
  const std::vector<Halves> splits = worst_first(laws, hmm);
  return !splits.empty() && splits[0].misfit >= fit_tuning.misfit;
}

std::vector<Merge> merges_of(const Laws& laws, const Hmm& hmm) {
  const ByAction densities = laws.densities(hmm.values, hmm.weights);
  std::vector<Merge> merges;
  for (size_t a = 0; a < densities.size(); ++a) {
    if (laws.own(a).empty()) continue;
    Merge best{.loss = infinity};
    for (size_t b = 0; b < densities.size(); ++b) {
      if (b == a || densities[b].empty()) continue;
      double loss = 0;
      for (size_t t = 0; t < densities[a].size(); ++t) {
        // The other law would widen to take far frames in, so they cost only a logarithm.
        const double gap = densities[a][t] - densities[b][t];
        if (hmm.weights[a][t] > 1e-3 && !std::isnan(gap))
          loss += hmm.weights[a][t] *
                  (gap < 1 ? std::max(gap, -50.0) : 1 + std::log(std::min(gap, 1e20)));
      }
      if (loss < best.loss) best = {a, b, loss};
    }
    if (std::isfinite(best.loss)) merges.push_back(best);
  }
  std::ranges::stable_sort(merges, {}, &Merge::loss);
  return merges;
}

ByAction merged(ByAction weights, const Merge& merge) {
  for (size_t t = 0; t < weights[merge.from].size(); ++t)
    weights[merge.into][t] += weights[merge.from][t];
  weights[merge.from].clear();
  return weights;
}

}  // namespace pilot
