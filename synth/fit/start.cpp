#include "synth/fit/start.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/eval/parallel.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/fit/fit.hpp"
#include "synth/fit/naming.hpp"
#include "synth/fit/optimum.hpp"
#include "synth/fit/tuning.hpp"
#include "synth/objective/labels.hpp"
#include "synth/random.hpp"

namespace pilot {
namespace {

// Whether every number of the laws has a start, and EM finds little to add. Then they come from a
// search that may have seen more frames, or from a policy whose actions must keep their meaning.
bool is_earlier_fit(const BaumWelch& em, const std::vector<double>& guess) {
  const Model& model = em.laws().model();
  for (const size_t i : parameters_in(model.graph, model.evidence)) {
    if (!model.parameters[i].start) return false;
  }
  Hmm hmm = fit_hmm(em, guess, false);
  const double reached = hmm.fit;
  hmm.values = guess;
  em.expect(hmm);
  return reached - hmm.fit < fit_tuning.drift * static_cast<double>(em.laws().table().frames());
}

// Points from which to fit the rules too, the one to prefer first.
std::vector<std::vector<double>> starts(const Model& model, const Table& table,
                                        const std::vector<double>& guess, bool thorough,
                                        const std::function<bool()>& interrupted) {
  if (parameters_in(model.graph, model.evidence).empty()) return {guess};
  const Laws laws(model, table, guess);
  const BaumWelch em(laws, interrupted);
  const Hmm hmm = fit_hmm(em, guess, thorough && !is_earlier_fit(em, guess));
  if (has_labels(table)) return {with_chances(model, table, hmm)};
  std::vector<std::vector<double>> points;
  for (const Naming& naming : namings(laws, hmm))
    points.push_back(with_chances(model, table, renamed(laws, hmm, naming)));
  // What the rules know may be all that tells the actions apart.
  if (thorough && !is_plain_chain(model)) points.push_back(guess);
  return points;
}

}  // namespace

std::vector<double> first_fit(const Model& model, const Table& table, bool thorough,
                              const std::function<bool()>& interrupted) {
  const std::vector<double> guess = first_guess(model, table);
  std::vector<std::vector<double>> points = starts(model, table, guess, thorough, interrupted);
  const Effort effort{thorough ? 120U : 25U, fit_tuning.least_gain(table.frames() / 2),
                      interrupted};
  std::vector<double> reached(points.size());
  parallel_for(points.size(), [&](size_t i) {
    NumberFit fit(model, table, points[i], impossible_switch);
    if (i == 0 && points[0] != guess &&
        fit.likelihood.value(guess) > fit.likelihood.value(fit.values))
      fit.values = guess;
    fit.scan_thresholds(interrupted);
    reached[i] = fit.improve(effort);
    if (std::ranges::any_of(model.parameters, &Parameter::certain)) {
      fit.scan_thresholds(interrupted);
      reached[i] = fit.improve(effort);
    }
    points[i] = fit.values;
  });
  size_t best = 0;
  for (size_t i = 1; i < points.size(); ++i) {
    if (reached[i] > reached[best] + fit_tuning.clear_gain(table.frames())) best = i;
  }
  return points[best];
}

std::optional<Table> working_part(const Table& table, size_t frames) {
  if (table.frames() <= frames) return std::nullopt;
  std::vector<Episode> episodes = table.episodes;
  Random(0).shuffle(episodes);
  const size_t longest = frames / std::min<size_t>(episodes.size(), 16);
  std::vector<Episode> chosen;
  // A hidden action may come only late in a long episode.
  if (episodes.size() < 8 && !has_labels(table)) {
    for (size_t i = 0; i < 16; ++i) {
      Episode& stretch = chosen.emplace_back(table.episode_of(i * table.frames() / 16));
      stretch.begin = i * table.frames() / 16;
      stretch.end = std::min(stretch.end, stretch.begin + frames / 16 + 1);
    }
    return table.subset(chosen);
  }
  size_t taken = 0;
  for (Episode& episode : episodes) {
    if (taken >= frames) break;
    episode.end = episode.begin + std::min(episode.frames(), longest);
    taken += chosen.emplace_back(episode).frames();
  }
  return table.subset(chosen);
}

}  // namespace pilot
