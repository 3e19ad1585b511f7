#include "synth/fit/start.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/eval/parallel.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/fit/fit.hpp"
#include "synth/random.hpp"

namespace pilot {
namespace {

using Role = Parameter::Role;

bool describes_outputs(const Model& model, size_t parameter) {
  const std::vector<NodeId> nodes = model.graph.needed(model.evidence);
  return std::ranges::any_of(nodes, [&](NodeId id) {
    return model.graph[id].op == Op::Param && model.graph[id].index() == parameter;
  });
}

// Where a hole stands, from 0 to 1, among those that play the same part for other actions. Actions
// that began alike would stay alike, so each begins elsewhere, rising in declared order.
double rank_among_peers(const Model& model, const std::vector<bool>& observed, size_t parameter) {
  const Parameter& own = model.parameters[parameter];
  double below = 0;
  double peers = 0;
  for (size_t i = 0; i < observed.size(); ++i) {
    const Parameter& other = model.parameters[i];
    if (!observed[i] || other.role != own.role || other.anchor != own.anchor) continue;
    peers += 1;
    below += other.key.copy < own.key.copy ? 1 : other.key.copy == own.key.copy ? 0.5 : 0;
  }
  return observed[parameter] ? below / peers : 0.5;
}

double guess(const Model& model, const Parameter& parameter, const std::vector<double>& anchor,
             double rank, bool observed) {
  const double spread = summarize(anchor).spread;
  const double scale = spread > 0                          ? spread
                       : !anchor.empty() && anchor[0] != 0 ? std::fabs(anchor[0])
                                                           : 1;
  const double quantile =
      anchor.empty() ? rank - 0.5
                     : anchor[static_cast<size_t>(rank * static_cast<double>(anchor.size() - 1))];
  switch (parameter.role) {
    case Role::Factor: return observed ? rank : 1;
    case Role::Offset: return (rank - 0.5) * 0.2 * scale;
    case Role::Threshold: return quantile;
    case Role::Location: return quantile + (rank - 0.5) * 1e-2 * spread;
    case Role::Softness: return 0.5 * scale;
    case Role::Size: return std::max(quantile, 0.0) + rank * 1e-2 * scale;
    case Role::Spread: return scale * (0.4 + 0.6 * rank);
    case Role::Shape: return 2 + 4 * rank;
    case Role::Probability: break;
  }
  return observed ? rank : 0.05 / static_cast<double>(model.actions.size());
}

std::vector<double> first_guess(const Model& model, const Table& table,
                                const std::vector<bool>& observed, uint64_t attempt) {
  std::vector<double> values(model.parameters.size(), 1);
  for (size_t i = 0; i < values.size(); ++i) values[i] = model.parameters[i].start.value_or(1);
  Random random(attempt);
  // In order, as an anchor may hold earlier holes.
  for (size_t i = 0; i < values.size(); ++i) {
    const Parameter& parameter = model.parameters[i];
    if (parameter.start) continue;
    const double rank = attempt == 0 || !observed[i] ? rank_among_peers(model, observed, i)
                                                     : 0.05 + 0.9 * random.uniform();
    values[i] = guess(model, parameter, anchor_values(model, table, i, values), rank, observed[i]);
  }
  return values;
}

}  // namespace

std::vector<double> first_fit(const Model& model, const Table& table, bool thorough,
                              const std::function<bool()>& interrupted) {
  std::vector<bool> observed(model.parameters.size());
  bool guessed = false;
  for (size_t i = 0; i < observed.size(); ++i) {
    observed[i] = describes_outputs(model, i);
    guessed = guessed || (observed[i] && !model.parameters[i].start &&
                          model.parameters[i].role != Role::Spread);
  }
  const bool hidden = std::ranges::count(table.labels, unlabelled) > 0 || table.labels.empty();
  const size_t attempts =
      thorough && guessed && hidden ? std::clamp<size_t>(60'000 / table.frames(), 2, 6) : 1;

  std::vector<std::pair<double, std::vector<double>>> results(attempts);
  parallel_for(attempts, [&](size_t attempt) {
    NumberFit fit(model, table, first_guess(model, table, observed, attempt), impossible_switch);
    const Effort effort{thorough ? 120U : 25U, 0.01 + 1e-5 * static_cast<double>(table.frames()),
                        interrupted};
    fit.scan_thresholds(interrupted);
    double reached = fit.improve(effort);
    if (std::ranges::any_of(model.parameters, &Parameter::certain)) {
      fit.scan_thresholds(interrupted);
      reached = fit.improve(effort);
    }
    results[attempt] = {reached, fit.values};
  });
  // A later start must win clearly, or it may only be the first with the actions renamed.
  size_t best = 0;
  for (size_t i = 1; i < attempts; ++i) {
    if (results[i].first > results[best].first + 1 + 2e-4 * static_cast<double>(table.frames()))
      best = i;
  }
  return results[best].second;
}

std::optional<Table> working_part(const Table& table, size_t frames) {
  if (table.frames() <= frames) return std::nullopt;
  std::vector<Episode> episodes = table.episodes;
  Random(0).shuffle(episodes);
  const size_t longest = frames / std::min<size_t>(episodes.size(), 16);
  std::vector<Episode> chosen;
  size_t taken = 0;
  for (Episode& episode : episodes) {
    if (taken >= frames) break;
    episode.end = episode.begin + std::min(episode.frames(), longest);
    taken += chosen.emplace_back(episode).frames();
  }
  return table.subset(chosen);
}

}  // namespace pilot
