#include "synth/analysis/front.hpp"

#include <algorithm>

#include "lang/edit/reopen.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/fit/start.hpp"
#include "synth/search/learner.hpp"

namespace pilot {

std::vector<FrontMember> front(const Model& policy, const Table& table, std::optional<bool> modes) {
  const auto member = [&](const Model& model, std::string text) {
    const Replay replayed = replay(model, table);
    return FrontMember{
        model.size(), joint_log_likelihood(model, table, replayed), std::move(text),
        modes == true ? figures(model, table, replayed).overall_kappa : std::nullopt};
  };
  const bool has_evidence = !policy.evidence.empty() || !table.labels.empty();
  if (policy.size() == 0 || !has_evidence) return {member(policy, print(policy.program))};

  const Settings settings;
  const std::optional<Table> part = working_part(table, settings.tuning.first_fit_frames());
  KernelCache kernels;
  Learner learner(reopen(policy.program, Reopen::OnlyRules), part ? *part : table, settings,
                  kernels);
  Candidate candidate = learner.candidate;
  learner.calibrate();
  // A policy of modes does better on its own than it would with the numbers that fit its switches.
  if (!modes)
    modes =
        policy.evidence.empty() &&
        learner.figures(candidate).overall_kappa >
            learner.figures(learner.candidate).overall_kappa.value_or(1) + settings.tuning.stray;
  learner.reading.modes = *modes;
  const std::unique_ptr<Scorer> scorer = learner.scorer(learner.reading, settings.tuning);
  std::vector<FrontMember> members{member(policy, print(policy.program))};
  while (const std::optional<Candidate> smaller = pruned(*scorer, candidate)) {
    const std::string text = learner.text(candidate = *smaller, false);
    members.push_back(member(compile_policy(parse_revision(policy.program, text)), text));
  }

  std::ranges::reverse(members);
  const auto fit = [](const FrontMember& one) { return one.kappa.value_or(one.log_likelihood); };
  std::vector<FrontMember> kept;
  for (FrontMember& next : members) {
    const bool better = kept.empty() || fit(next) > fit(kept.back());
    if (!better && &next != &members.back()) continue;
    while (!kept.empty() && kept.back().size >= next.size) kept.pop_back();
    kept.push_back(std::move(next));
  }
  return kept;
}

}  // namespace pilot
