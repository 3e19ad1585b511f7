#include "synth/analysis/front.hpp"

#include <algorithm>

#include "lang/edit/reopen.hpp"
#include "runtime/eval/parallel.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/search/hole.hpp"
#include "synth/search/learner.hpp"
#include "synth/search/mutations.hpp"

namespace pilot {
namespace {

// Above this many frames times comparisons, a step drops half of them and not just one.
constexpr size_t most_single_work = 500'000;

// One comparison, taken out of a condition and all its copies.
struct Removal {
  size_t site = 0;
  Token test;
  bool leaves_chance = false;
  Candidate result;  // fitted

  // Gives whether the comparison was there, and could go.
  bool apply(const Outline& outline, Candidate& candidate) const {
    const Clause& condition = candidate.sites[site];
    const auto found = std::ranges::find_if(condition, [&](const Token& token) {
      return token.tie == test.tie && token.feature == test.feature;
    });
    if (found == condition.end() || (leaves_chance && count_of(condition, Token::Kind::Chance) > 0))
      return false;
    const auto place = static_cast<size_t>(found - condition.begin());
    const Token chance = chance_token(condition.size() == 1 ? 0.02 : 0.5, mix(site, test.tie));
    const Clause rest =
        leaves_chance ? replaced(condition, place, {chance}) : remove_predicate(condition, place);
    if (!is_well_formed(rest) || !outline.allows(site, rest)) return false;
    const Candidate before = candidate;
    Hole::copies(before, site).fill(before, rest, candidate.sites);
    return true;
  }
};

// For each comparison its best removal; the one that is missed least first.
std::vector<Removal> removals_from(Scorer& scorer, const Candidate& candidate) {
  std::vector<Removal> all;
  for (size_t site = 0; site < candidate.sites.size(); ++site) {
    for (const Token& token : candidate.sites[site]) {
      if (!token.is_test() || Hole::copies(candidate, site).sites[0] != site) continue;
      for (const bool leaves_chance : {false, true}) {
        Removal removal{site, token, leaves_chance, candidate};
        if (removal.apply(scorer.outline(), removal.result)) all.push_back(std::move(removal));
      }
    }
  }
  parallel_for(all.size(), [&](size_t i) {
    const Clause fixed = Hole::copies(candidate, all[i].site).outside(candidate);
    const auto is_free = [&](Tie tie) { return std::ranges::count(fixed, tie, &Token::tie) == 0; };
    scorer.fit(all[i].result, is_free, {4, 0.5});
  });
  std::ranges::stable_sort(all, std::greater(),
                           [](const Removal& one) { return one.result.score(); });
  std::vector<Removal> best;
  for (Removal& next : all) {
    const auto same = [&](const Removal& one) {
      return one.site == next.site && one.test == next.test;
    };
    if (std::ranges::none_of(best, same)) best.push_back(std::move(next));
  }
  return best;
}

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

// Each line has numbers of its own, as its comparisons count by themselves toward the size.
Candidate at_optimum(Scorer& scorer, Candidate candidate) {
  for (size_t site = 0; site < candidate.sites.size(); ++site) {
    for (Token& token : candidate.sites[site]) {
      if (token.tie != 0)
        token.tie = mix(token.tie, scorer.outline().model().sites[site].key.offset);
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
