#include "synth/starter/count.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "synth/fit/start.hpp"
#include "synth/fit/tuning.hpp"
#include "synth/observe/wild.hpp"

namespace pilot::starter {
namespace {

constexpr size_t stretches = 24;
constexpr size_t folds = 3;
// Enough to tell a dozen actions apart, in a few seconds.
constexpr size_t counted_cells = 9000;

// Every third stretch is held out, so that both sides see all of a recording that drifts.
std::pair<Table, Table> parted(const Table& table, size_t fold) {
  const size_t longest = table.frames() / stretches + 1;
  std::array<std::vector<Episode>, 2> sides;
  size_t count = 0;
  for (const Episode& episode : table.episodes) {
    for (Episode stretch = episode; stretch.begin < episode.end; stretch.begin = stretch.end) {
      stretch.end = std::min(stretch.begin + longest, episode.end);
      std::vector<Episode>& side = sides[count++ % folds == fold ? 1 : 0];
      if (stretch.begin > episode.begin && !side.empty() && side.back().end == stretch.begin) {
        side.back().end = stretch.end;
      } else {
        side.push_back(stretch);
      }
    }
  }
  return {table.subset(sides[0]), table.subset(sides[1])};
}

struct Fold {
  std::pair<Table, Table> sides;  // for training, and held out
  Ladder ladder;

  Fold(const SketchFor& sketch, const Table& table, std::pair<Table, Table> parts)
      : sides(std::move(parts)), ladder(sketch, table, sides.first) {}
};

// How well laws predict held-out frames, with constant chances for rules.
struct Forecast {
  Series log_likelihood;    // of each frame's outputs, given those before
  std::vector<bool> atoms;  // by frame: whether an output lies on one; see Grain
  bool misfits = false;     // on the training frames

  void add(const Ladder::Result& found, const Table& held_out) {
    Hmm hmm = found.hmm;
    const Laws laws(found.model, held_out, hmm.values);
    BaumWelch(laws, [] { return false; }).expect(hmm);
    const size_t begin = atoms.size();
    std::ranges::copy(hmm.by_frame, std::back_inserter(log_likelihood));
    atoms.resize(log_likelihood.size());
    for (size_t i = 0; i < hmm.values.size(); ++i) {
      const Grain* grain = laws.domain(i).grain.get();
      for (size_t t = 0; grain != nullptr && t < grain->atoms.size(); ++t)
        atoms[begin + t] = atoms[begin + t] || grain->atoms[t];
    }
    misfits = misfits || found.misfits;
  }
};

struct Gain {
  double total = 0;
  double error = 0;
};

// An action could gain on an atom by its spread alone, so those frames do not count. Nor may one
// frame that the training never showed the like of decide.
Gain gain_over(const Forecast& fewer, const Forecast& more) {
  Gain gain;
  for (size_t t = 0; t < more.atoms.size(); ++t) {
    if (more.atoms[t] || fewer.atoms[t]) continue;
    const double own = std::clamp(more.log_likelihood[t] - fewer.log_likelihood[t], -10.0, 10.0);
    gain.total += own;
    gain.error += own * own;
  }
  gain.error = std::sqrt(gain.error);
  return gain;
}

}  // namespace

size_t count_actions(const SketchFor& sketch, const Table& whole) {
  if (whole.frames() < 4 * stretches) return 2;
  // A frame shows each output, and costs as much again for each.
  const Model two = compile(sketch(2));
  const size_t frames = counted_cells / two.outputs.size();
  const std::optional<Table> part = working_part(whole, frames);
  const Table& table = part ? *part : whole;
  const std::vector<Cell> wild = wild_cells(two, table);
  const SketchFor tame = [&](size_t actions) {
    std::vector<std::string> notes;
    return without_cells(compile(sketch(actions)), table, wild, notes);
  };
  // Little data can afford every fold, and needs them.
  std::deque<Fold> all;
  while (all.size() < std::clamp<size_t>(frames / table.frames(), 1, folds))
    all.emplace_back(tame, table, parted(table, all.size()));

  const auto forecast = [&](size_t actions) {
    Forecast found;
    for (const Fold& fold : all) found.add(fold.ladder.at(actions), fold.sides.second);
    return found;
  };
  const Forecast one = forecast(1);
  const auto is_better = [&](size_t more, size_t fewer) {
    const Forecast own = forecast(more);
    const Gain gain = gain_over(forecast(fewer), own);
    // Where no laws are right, every action gains a little, so it must be worth reading about.
    const double worth =
        fit_tuning.worth * static_cast<double>(more - fewer) * gain_over(one, own).total;
    return gain.total > std::max(fit_tuning.significant * gain.error, own.misfits ? worth : 0);
  };
  size_t best = 2;
  for (size_t actions = 2; actions <= fit_tuning.most_actions + 1; ++actions) {
    const bool near = actions <= best + 2;
    if (!near && !all[0].ladder.levels_gain()) break;
    for (Fold& fold : all) fold.ladder.climb(near);
    if (actions > 2 && is_better(actions, best)) best = actions;
  }
  // An early split may have cut through one action, which a merge makes whole again. So the counts
  // around the best are found once more from above.
  const size_t top = std::min(best + 2, fit_tuning.most_actions + 1);
  best = std::max<size_t>(best, 5) - 3;
  for (size_t actions = top; actions > best; --actions) {
    for (Fold& fold : all) fold.ladder.descend(actions);
  }
  for (size_t actions = best + 1; actions <= std::min(top, fit_tuning.most_actions); ++actions) {
    if (is_better(actions, best)) best = actions;
  }
  return best;
}

}  // namespace pilot::starter
