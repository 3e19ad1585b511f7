#include "synth/search/prune.hpp"

#include <algorithm>

#include "runtime/eval/parallel.hpp"
#include "synth/search/hole.hpp"
#include "synth/search/mutations.hpp"

namespace pilot {

bool Removal::apply(const Outline& outline, Candidate& candidate) const {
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

std::vector<Removal> removals_from(Scorer& scorer, const Candidate& candidate, bool chances) {
  std::vector<Removal> all;
  for (size_t site = 0; site < candidate.sites.size(); ++site) {
    for (const Token& token : candidate.sites[site]) {
      const bool may_go =
          chances ? token.is_predicate() && size_of(candidate.sites[site]) > 0 : token.is_test();
      if (!may_go || Hole::copies(candidate, site).sites[0] != site) continue;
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

std::optional<Candidate> pruned(Scorer& scorer, const Candidate& candidate, bool chances) {
  std::vector<Removal> removals = removals_from(scorer, candidate, chances);
  if (removals.empty()) return std::nullopt;
  scorer.fit_all(removals[0].result, {20, 0.1});
  return std::move(removals[0].result);
}

}  // namespace pilot
