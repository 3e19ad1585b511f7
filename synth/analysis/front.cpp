#include "synth/analysis/front.hpp"

#include <algorithm>

#include "lang/edit/reopen.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/search/learner.hpp"
#include "synth/search/prune.hpp"

namespace pilot {
namespace {

// Above this many frames times comparisons, a step drops half of them and not just one.
constexpr size_t most_single_work = 500'000;

// The next smaller candidate, if there is one.
std::optional<Candidate> thinned(Scorer& scorer, const Candidate& candidate) {
  const std::vector<Removal> removals = removals_from(scorer, candidate);
  if (removals.empty()) return std::nullopt;
  const size_t count =
      removals.size() * scorer.frames() > most_single_work ? removals.size() / 2 : 1;
  Candidate smaller = removals[0].result;
  for (size_t i = 1; i < count; ++i) removals[i].apply(scorer.outline(), smaller);
  scorer.fit_all(smaller, {10, 0.5});
  return smaller;
}

// Each line has numbers of its own, as its comparisons count by themselves toward the size. A
// bare chance counts for nothing, so each pair has its own, as with constant rates.
Candidate at_optimum(Scorer& scorer, Candidate candidate) {
  for (size_t site = 0; site < candidate.sites.size(); ++site) {
    const bool bare = size_of(candidate.sites[site]) == 0 && !scorer.reading().modes;
    const size_t line = scorer.outline().model().sites[site].key.offset;
    for (Token& token : candidate.sites[site]) {
      if (token.tie != 0) token.tie = mix(token.tie, bare ? site : line);
    }
  }
  scorer.fit_all(candidate, {80, 0.1});
  return candidate;
}

// A policy of modes does better on its own than it would with the numbers that fit its switches.
bool is_of_modes(Learner& learner, const Tuning& tuning) {
  if (!learner.sketch().evidence.empty() || learner.names_dwell()) return false;
  const std::optional<double> own = learner.figures(learner.candidate).overall_kappa;
  learner.calibrate();
  return own > learner.figures(learner.candidate).overall_kappa.value_or(1) + tuning.stray;
}

}  // namespace

std::vector<FrontMember> front(const Model& policy, const Table& table, std::optional<bool> modes) {
  const auto member = [&](const Model& model, std::string text) {
    const Replay replayed = replay(model, table);
    return FrontMember{
        model.size(), joint_log_likelihood(model, table, replayed), std::move(text),
        modes == true ? figures(model, table, replayed).overall_kappa : std::nullopt};
  };
  const bool has_evidence = !policy.evidence.empty() || !table.labels.empty();
  if (policy.size() == 0 || !has_evidence) return {member(policy, print(policy.program))};

  Settings settings;
  settings.tuning.sharpness = settings.tuning.final_sharpness;
  KernelCache kernels;
  Learner learner(reopen(policy.program, Reopen::OnlyRules), table, settings, kernels);
  std::optional<Candidate> candidate = learner.candidate;
  if (!modes) modes = is_of_modes(learner, settings.tuning);
  const std::unique_ptr<Scorer> scorer = learner.scorer({.modes = *modes}, settings.tuning);
  std::vector<FrontMember> members{member(policy, print(policy.program))};
  for (; candidate; candidate = thinned(*scorer, *candidate)) {
    const std::string text = learner.text(at_optimum(*scorer, *candidate), false);
    members.push_back(member(compile_policy(parse_revision(policy.program, text)), text));
  }

  const auto fit = [](const FrontMember& one) { return one.kappa.value_or(one.log_likelihood); };
  // A refit that gains no more than rounding costs is the policy itself.
  const bool gains =
      members[1].size == members[0].size && fit(members[1]) > fit(members[0]) + (*modes ? 0.01 : 1);
  FrontMember largest = members[gains ? 1 : 0];
  std::vector<FrontMember> kept;
  std::ranges::reverse(members);
  for (FrontMember& next : members) {
    if (next.size >= largest.size || (!kept.empty() && !(fit(next) > fit(kept.back())))) continue;
    while (!kept.empty() && kept.back().size >= next.size) kept.pop_back();
    kept.push_back(std::move(next));
  }
  kept.push_back(std::move(largest));
  return kept;
}

}  // namespace pilot
