#include "synth/analysis/front.hpp"

#include <algorithm>

#include "lang/edit/reopen.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/fit/start.hpp"
#include "synth/search/learner.hpp"

namespace pilot {

std::vector<FrontMember> front(const Model& policy, const Table& table) {
  const auto member = [&](const Model& model, std::string text) {
    return FrontMember{model.size(), joint_log_likelihood(model, table, replay(model, table)),
                       std::move(text)};
  };
  std::vector<FrontMember> members{member(policy, print(policy.program))};
  const bool has_evidence = !policy.evidence.empty() || !table.labels.empty();
  if (policy.size() == 0 || !has_evidence) return members;

  const std::optional<Table> part = working_part(table, 12'000);
  const Table& working = part ? *part : table;
  const Settings settings;
  KernelCache kernels;
  Learner learner(reopen(policy.program, Reopen::OnlyRules), working, settings, kernels);
  const std::unique_ptr<Scorer> scorer = learner.scorer(working);
  scorer->calibrate(learner.draft);
  Draft draft = learner.draft;
  while (const std::optional<Draft> smaller = pruned(*scorer, draft)) {
    learner.draft = draft = *smaller;
    learner.round_roughly();
    const std::string text = learner.text(false, std::nullopt);
    members.push_back(member(compile_policy(parse_revision(policy.program, text)), text));
  }

  std::ranges::reverse(members);
  std::vector<FrontMember> kept;
  for (FrontMember& next : members) {
    const bool better = kept.empty() || next.log_likelihood > kept.back().log_likelihood;
    if (better || &next == &members.back()) kept.push_back(std::move(next));
  }
  return kept;
}

}  // namespace pilot
