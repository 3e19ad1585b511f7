// Synthetic problems with hidden actions: constant chances of switching, and one output.
// The tests plant them too.
#pragma once

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <string>
#include <string_view>

#include "runtime/data/table.hpp"
#include "synth/random.hpp"

namespace pilot::bench {

enum class HiddenKind { Levels, Spreads, Cycle, Regression, Autoregression };

inline constexpr std::array<std::string_view, 5> hidden_kinds{"levels", "spreads", "cycle",
                                                              "regression", "autoregression"};

struct Hidden {
  std::string truth;
  std::string bare;  // the true form, with a `?` for each number
  std::string open;  // with `~ ??`
  Table table;       // the columns are x and y
};

struct Law {
  double level = 0;
  double slope = 0;  // on x, or on the previous y
  double sd = 1;
};

inline double between(Random& random, double low, double high) {
  return low + (high - low) * random.uniform();
}

inline std::vector<Law> laws_of(Random& random, HiddenKind kind, size_t actions, double centre) {
  std::vector<Law> laws;
  const double gap = kind == HiddenKind::Cycle ? std::exp(between(random, 1, 4.6)) : 3;
  double level = between(random, -50, 50);
  double sd = 0.003;
  for (size_t a = 0; a < actions; ++a) {
    level += gap * between(random, 0.7, 2);
    sd *= between(random, 1.8, 3);
    Law law{level, 0, between(random, 0.6, 1.4)};
    if (kind == HiddenKind::Spreads) law = {0, 0, sd};
    if (kind == HiddenKind::Regression) {
      law.slope = between(random, -1.5, 1.5);
      law.level = between(random, -20, 20) - law.slope * centre;
    } else if (kind == HiddenKind::Autoregression) {
      law.slope = between(random, -0.6, 0.95);
      law.level = between(random, -2, 2) * static_cast<double>(actions) * (1 - law.slope);
    }
    laws.push_back(law);
  }
  random.shuffle(laws);
  return laws;
}

// The chances from one action to each. Some are far likelier than others, so the actions' shares
// differ.
inline Series moves_from(Random& random, size_t from, size_t actions, bool cycle, double leaving) {
  Series moves(actions);
  double total = 0;
  for (size_t to = 0; to < actions; ++to) {
    const double weight =
        cycle ? (to == (from + 1) % actions ? 1 : 0) : 0.1 - std::log(random.uniform());
    total += moves[to] = to == from ? 0 : weight;
  }
  for (double& move : moves) move *= leaving / total;
  return moves;
}

inline Hidden plant_hidden(uint64_t seed, HiddenKind kind, size_t actions, size_t frames) {
  Random random(mix(seed, static_cast<uint64_t>(kind)));
  const double centre = std::pow(10, between(random, 2, 4));
  const std::vector<Law> laws = laws_of(random, kind, actions, centre);
  const bool cycle = kind == HiddenKind::Cycle;
  const std::string term = kind == HiddenKind::Regression       ? "x"
                           : kind == HiddenKind::Autoregression ? "prev(y, 0)"
                                                                : "";
  std::string head = "actions A0";
  for (size_t a = 1; a < actions; ++a) head += fmt::format(", A{}", a);
  head += "\ninput x\noutput y\n";
  const std::string rules = "rule * -> * when chance(?)\n";
  Hidden hidden{head,
                fmt::format("{}observe *: y ~ normal(?{}, ?)\n{}", head,
                            term.empty() ? "" : " + ? * " + term, rules),
                head + "observe *: y ~ ??\n" + rules};

  const double usual = !cycle ? 0.03 : seed % 2 == 0 ? 1 : 0.3;
  std::vector<Series> moves;
  for (size_t a = 0; a < actions; ++a) {
    hidden.truth +=
        fmt::format("observe A{}: y ~ normal({}{}, {})\n", a, laws[a].level,
                    term.empty() ? "" : fmt::format(" + {} * {}", laws[a].slope, term), laws[a].sd);
    const double leaving = usual == 1 ? 1 : usual * between(random, 0.5, 2);
    moves.push_back(moves_from(random, a, actions, cycle, leaving));
    double left = 1;
    for (size_t to = 0; to < actions; left -= moves[a][to++]) {
      if (moves[a][to] > 0)
        hidden.truth +=
            fmt::format("rule A{} -> A{} when chance({})\n", a, to, moves[a][to] / left);
    }
  }

  Series xs;
  Series ys;
  size_t action = 0;
  for (size_t t = 0; t < frames; ++t) {
    double draw = random.uniform();
    for (size_t to = 0; to < actions && draw >= 0; ++to) {
      draw -= moves[action][to];
      if (draw < 0) action = to;
    }
    xs.push_back(centre + 10 * random.gaussian());
    const double read = kind == HiddenKind::Regression ? xs.back() : t > 0 ? ys.back() : 0;
    ys.push_back(laws[action].level + laws[action].slope * read +
                 laws[action].sd * random.gaussian());
  }
  hidden.table = {.columns = {xs, ys}, .episodes = {{"planted", "planted", 0, frames}}};
  return hidden;
}

// The table, with a header.
inline std::string csv_of(const Hidden& hidden) {
  std::string csv = "x,y\n";
  for (size_t t = 0; t < hidden.table.frames(); ++t)
    csv += fmt::format("{},{}\n", hidden.table.columns[0][t], hidden.table.columns[1][t]);
  return csv;
}

}  // namespace pilot::bench
