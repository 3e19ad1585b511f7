// The likeliest path. It is made of visits, so only the best way into each visit is remembered.
#include <algorithm>
#include <cmath>

#include "runtime/infer/inference.hpp"

namespace pilot {
namespace {

using Step = Lattice::Step;

// The best path to a state, by its last visit.
struct Path {
  double score = -infinity;
  uint32_t action = 0;
  uint32_t entry = 0;  // the step on which that visit began, counted in the episode

  // Ties go to the action declared first.
  bool beats(const Path& other) const {
    return score > other.score || (score == other.score && action < other.action);
  }
};

class Decoder {
 public:
  Decoder(const Lattice& lattice, std::span<const Series> evidence, Beliefs& beliefs)
      : lattice_(lattice),
        evidence_(evidence),
        beliefs_(beliefs),
        now_(beliefs.actions),
        next_(beliefs.actions) {}

  void take(size_t step) {
    const bool moves = lattice_.steps[step] == Step::Move;
    if (!moves) finish();
    entering_.assign(now_.size(), {});
    for (uint32_t a = 0; a < now_.size(); ++a) {
      next_[a].assign(lattice_.aging(a, step).next_count, {.action = a});
      if (moves) {
        leave(a, step);
      } else {
        entering_[a].score = std::log(lattice_.rules.first[a]);
      }
    }
    const auto entry = static_cast<uint32_t>(sources_.size() / now_.size());
    for (uint32_t a = 0; a < now_.size(); ++a) {
      sources_.emplace_back(entering_[a].action, entering_[a].entry);
      if (lattice_.aging(a, step).entered && entering_[a].beats(next_[a][0]))
        next_[a][0] = {entering_[a].score, a, entry};
    }
    std::swap(now_, next_);
    last_frame_ = lattice_.frames[step];
    if (!evidence_.empty() && lattice_.steps[step] != Step::Start) weigh();
  }

  // Ends the episode, if there is one.
  void finish() {
    if (sources_.empty()) return;
    Path best;
    for (const std::vector<Path>& paths : now_) {
      for (const Path& path : paths) best = path.beats(best) ? path : best;
    }
    const size_t steps = sources_.size() / now_.size();
    for (size_t step = steps; step-- > (lattice_.rules.moves_first ? 1 : 0);) {
      beliefs_.p[(last_frame_ + 1 + step - steps) * now_.size() + best.action] = 1;
      if (step == best.entry)
        std::tie(best.action, best.entry) = sources_[step * now_.size() + best.action];
    }
    sources_.clear();
  }

 private:
  // Rules with one target are one way there, so their shares add up before paths are compared.
  void leave(uint32_t action, size_t step) {
    const Lattice::Aging aging = lattice_.aging(action, step);
    const Transitions::Exits& exits = lattice_.rules.exits[action];
    for (size_t i = 0; i < aging.count; ++i) {
      const Path& path = now_[action][i];
      if (std::isinf(path.score)) continue;
      shares_.assign(now_.size(), 0);
      double asked = 1;
      for (size_t r = 0; r < exits.targets.size(); ++r) {
        shares_[exits.targets[r]] += asked * lattice_.fires[exits.first_rule + r][aging.lane + i];
        asked *= lattice_.passes[exits.first_rule + r][aging.lane + i];
      }
      shares_[action] += asked;
      for (size_t to = 0; to < shares_.size(); ++to) {
        Path& rival = to == action ? next_[action][aging.next(i)] : entering_[to];
        if (shares_[to] == 0 || path.score < rival.score) continue;
        const Path longer{path.score + std::log(shares_[to]), action, path.entry};
        if (longer.beats(rival)) rival = longer;
      }
    }
  }

  // Outputs that no action in reach can have made are no evidence.
  void weigh() {
    const auto possible = [&](const Path& path) {
      return std::isfinite(path.score + evidence_[path.action][last_frame_]);
    };
    if (std::ranges::none_of(
            now_, [&](const auto& paths) { return std::ranges::any_of(paths, possible); }))
      return;
    for (std::vector<Path>& paths : now_) {
      for (Path& path : paths) path.score += evidence_[path.action][last_frame_];
    }
  }

  const Lattice& lattice_;
  std::span<const Series> evidence_;
  Beliefs& beliefs_;
  std::vector<std::vector<Path>> now_;  // by action, then age
  std::vector<std::vector<Path>> next_;
  std::vector<Path> entering_;  // by action: the best that switches to it
  Series shares_;
  std::vector<std::pair<uint32_t, uint32_t>> sources_;  // by step and action: that one's last visit
  size_t last_frame_ = 0;
};

}  // namespace

void decode(Lattice& lattice, std::span<const Series> evidence, Beliefs& beliefs) {
  Decoder decoder(lattice, evidence, beliefs);
  for (std::optional mark = lattice.beginning(); mark;) {
    mark = lattice.load(*mark);
    for (size_t step = 0; step < lattice.steps.size(); ++step) decoder.take(step);
  }
  decoder.finish();
}

}  // namespace pilot
