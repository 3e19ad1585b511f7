#include "synth/observe/doubles.hpp"

#include <fmt/core.h>

#include <cmath>

#include "runtime/infer/replay.hpp"
#include "synth/fit/optimum.hpp"
#include "synth/fit/start.hpp"
#include "synth/fit/tuning.hpp"
#include "synth/objective/labels.hpp"

namespace pilot {

std::optional<std::string> doubled_actions(const Model& sketch, const Model& policy,
                                           const Table& table) {
  if (has_labels(table) || parameters_in(sketch.graph, sketch.evidence).empty()) return {};
  const std::optional<Table> part = working_part(table, fit_tuning.frames);
  const Table& sample = part ? *part : table;
  const Beliefs beliefs = infer(policy, sample, replay(policy, sample), Mode::Smooth);
  ByAction weights(policy.actions.size(), Series(sample.frames()));
  for (size_t t = 0; t < sample.frames(); ++t) {
    for (size_t a = 0; a < weights.size(); ++a) weights[a][t] = beliefs.at(t)[a];
  }
  const std::vector<double> guess = first_guess(sketch, sample);
  const Laws laws(sketch, sample, guess);
  const BaumWelch em(laws, [] { return false; });
  Hmm all = em.from_weights(guess, std::move(weights));
  em.improve(all, fit_tuning.rounds);
  for (const Merge& merge : merges_of(laws, all)) {
    // An action with no frames has a note of its own.
    if (all.frames_in(merge.from) < 0.5) continue;
    // Its numbers, and at least one switch into it and one out. A sample pays its share of their
    // length, but no less than they gain by chance.
    const auto frames = static_cast<double>(table.frames());
    const double length =
        static_cast<double>(laws.own(merge.from).size() + 2) *
        std::max(1.0, std::log1p(frames) / 2 * static_cast<double>(sample.frames()) / frames);
    Hmm fewer = em.from_weights(all.values, merged(all.weights, merge));
    em.improve(fewer, fit_tuning.rounds, all.fit - length);
    if (fewer.fit < all.fit - length) break;
    return fmt::format(
        "the outputs hardly tell {} from {}: one action fewer fits them about as well",
        policy.actions[merge.from].name, policy.actions[merge.into].name);
  }
  return {};
}

}  // namespace pilot
