#include "synth/starter/count.hpp"

#include <algorithm>
#include <cmath>

#include "synth/fit/start.hpp"
#include "synth/fit/tuning.hpp"
#include "synth/observe/holes.hpp"
#include "synth/observe/wild.hpp"

namespace pilot::starter {
namespace {

constexpr size_t stretches = 24;

// Every third stretch is held out, so that both sides see all of a recording that drifts.
std::pair<Table, Table> parted(const Table& table) {
  const size_t longest = table.frames() / stretches + 1;
  std::array<std::vector<Episode>, 2> sides;
  size_t count = 0;
  for (const Episode& episode : table.episodes) {
    for (Episode stretch = episode; stretch.begin < episode.end; stretch.begin = stretch.end) {
      stretch.end = std::min(stretch.begin + longest, episode.end);
      std::vector<Episode>& side = sides[count++ % 3 == 1 ? 1 : 0];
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
  const std::pair<Table, Table> sides = parted(part ? *part : table);
  const std::vector<Cell> wild = wild_cells(compile(sketch(2)), table);
  const auto forecast = [&](size_t actions) {
    std::vector<std::string> notes;
    return held_out_fit(without_cells(compile(sketch(actions)), table, wild, notes), table,
                        sides.first, sides.second);
  };
  const Forecast one = forecast(1);
  size_t best = 2;
  Forecast reached = forecast(best);
  // One count may end in a poor optimum, or add an action that helps only beside another.
  for (size_t actions = 3; actions <= std::min(best + 2, fit_tuning.most_actions); ++actions) {
    Forecast next = forecast(actions);
    const Gain gain = gain_over(reached, next);
    const double wanted = fit_tuning.worth * gain_over(one, next).total * double(actions - best);
    if (gain.total <= std::max(1.5 * gain.error, wanted)) continue;
    best = actions;
    reached = std::move(next);
  }
  return best;
}

}  // namespace pilot::starter
