#include "synth/starter/count.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "runtime/eval/parallel.hpp"
#include "synth/fit/start.hpp"
#include "synth/fit/tuning.hpp"
#include "synth/observe/holes.hpp"
#include "synth/observe/wild.hpp"

namespace pilot::starter {
namespace {

constexpr size_t stretches = 24;
constexpr size_t folds = 3;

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

size_t count_actions(const std::function<Program(size_t)>& sketch, const Table& table) {
  if (table.frames() < 4 * stretches) return 2;
  const std::optional<Table> part = working_part(table, fit_tuning.frames);
  // Little data can afford every fold, and needs them.
  std::vector<std::pair<Table, Table>> splits;
  for (size_t fold = 0; fold < std::clamp<size_t>(fit_tuning.frames / table.frames(), 1, folds);
       ++fold)
    splits.push_back(parted(part ? *part : table, fold));
  const std::vector<Cell> wild = wild_cells(compile(sketch(2)), table);
  std::map<size_t, Forecast> known;
  const auto forecast = [&](size_t actions) -> const Forecast& {
    if (known.contains(actions)) return known[actions];
    std::vector<std::string> notes;
    const Program tame = without_cells(compile(sketch(actions)), table, wild, notes);
    std::vector<Forecast> parts(splits.size());
    parallel_for(parts.size(), [&](size_t i) {
      parts[i] = held_out_fit(tame, table, splits[i].first, splits[i].second);
    });
    Forecast& all = known[actions] = {.misfits = false};
    for (const Forecast& own : parts) {
      std::ranges::copy(own.log_likelihood, std::back_inserter(all.log_likelihood));
      std::ranges::copy(own.atoms, std::back_inserter(all.atoms));
      all.misfits = all.misfits || own.misfits;
    }
    return all;
  };
  const auto is_better = [&](size_t more, size_t fewer) {
    const Gain gain = gain_over(forecast(fewer), forecast(more));
    // Where no laws are right, every action gains a little, so it must be worth reading about.
    const double worth = fit_tuning.worth * static_cast<double>(more - fewer) *
                         gain_over(forecast(1), forecast(more)).total;
    return gain.total >
           std::max(fit_tuning.significant * gain.error, forecast(more).misfits ? worth : 0);
  };
  // In growing steps: a few laws that read the past can pass for many levels, and then one action
  // more gains nothing.
  size_t best = 2;
  size_t needless = 0;  // counts in a row that gain nothing
  for (size_t actions = 3; actions <= fit_tuning.most_actions && needless < 2;
       actions += std::bit_floor(actions) / 2) {
    if (is_better(actions, best)) best = actions;
    needless = best == actions ? 0 : needless + 1;
  }
  const size_t rung = best;
  while (best < fit_tuning.most_actions && is_better(best + 1, best)) ++best;
  while (best <= rung && best > 2 && !is_better(rung, best - 1)) --best;
  return best;
}

}  // namespace pilot::starter
