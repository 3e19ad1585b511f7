#include "synth/search/elite.hpp"

#include <algorithm>

namespace pilot {
namespace {

constexpr size_t most_members = 4;

// Whether they differ in no more than a few of the holes that either has filled.
bool are_akin(const Draft& a, const Draft& b) {
  size_t filled = 0;
  size_t differing = 0;
  for (size_t site = 0; site < a.sites.size(); ++site) {
    if (size_of(a.sites[site]) + size_of(b.sites[site]) == 0) continue;
    ++filled;
    differing += structure_of(a.sites[site]) != structure_of(b.sites[site]) ? 1 : 0;
  }
  return 3 * differing <= filled;
}

}  // namespace

const Draft& Elite::pick(Random& random) const {
  if (members_.size() == 1 || random.below(2) == 0) return best();
  return members_[1 + random.below(members_.size() - 1)];
}

void Elite::offer(Draft draft) {
  const auto akin = [&](const Draft& member) { return are_akin(member, draft); };
  const auto beats = [&](const Draft& member) {
    return member.score >= draft.score && akin(member);
  };
  if (std::ranges::any_of(members_, beats)) return;
  std::erase_if(members_, akin);
  const auto place = std::ranges::upper_bound(members_, draft.score, std::greater(), &Draft::score);
  members_.insert(place, std::move(draft));
  while (members_.size() > most_members || members_.back().score < best().score - margin_)
    members_.pop_back();
}

}  // namespace pilot
