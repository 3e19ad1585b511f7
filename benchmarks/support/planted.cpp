#include "benchmarks/support/planted.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runtime/eval/evaluate.hpp"
#include "runtime/infer/replay.hpp"
#include "synth/features/statistics.hpp"
#include "synth/random.hpp"

namespace pilot::bench {
namespace {

// A column wanders smoothly. A look-alike follows an earlier one, with a correlation of 0.9.
struct Signal {
  std::string unit;
  double scale = 1;
  double offset = 0;  // in scales; 4 keeps it clear of 0, so that it can divide
  double memory = 0;
  std::optional<size_t> follows;
};

class Planter {
 public:
  Planter(uint64_t seed, PlantedSize size) : random_(seed), size_(size) {
    if (size_.actions == 0) size_.actions = 2 + random_.below(5);
    if (size_.columns == 0) size_.columns = 5 + random_.below(26);
    separation_ = random_.pick(std::array{0.8, 1.5, 3.0});
    choose_signals();
    head_ = "actions A0";
    for (size_t a = 1; a < size_.actions; ++a) head_ += fmt::format(", A{}", a);
    head_ += "\n";
    for (size_t i = 0; i < signals_.size(); ++i)
      head_ += fmt::format("input c{} [{}]\n", i, signals_[i].unit);
    head_ += "output y\n";
    for (size_t a = 0; a < size_.actions && !size_.labelled; ++a) {
      head_ += fmt::format("observe A{}: y ~ normal({:.1f}, 1)\n", a,
                           separation_ * static_cast<double>(a));
    }
  }

  Planted plant() {
    constexpr size_t trial_frames = 40'000;
    for (;;) {
      Table trial = columns(trial_frames);
      const std::string truth = head_ + rules(trial);
      const Model model = compile_policy(parse(truth));
      // With a margin, since the recording is another draw.
      const double needed = 260.0 * trial_frames / std::max(1.0, act(model, trial));
      if (needed > 200'000) continue;
      const size_t frames = size_.frames > 0 ? size_.frames : static_cast<size_t>(needed);
      Planted planted{head_ + "rule * -> * when ??\n", truth, separation_, columns(frames),
                      columns(100'000)};
      act(model, planted.held_out);
      if (act(model, planted.training) < 200 && size_.frames == 0) continue;
      flip(planted.training);
      return planted;
    }
  }

 private:
  void choose_signals() {
    std::array<Signal, 4> kinds;
    for (Signal& kind : kinds) {
      kind.unit =
          random_.pick(std::array{"m", "mm", "km/h", "m/s", "s", "deg", "1", "m/s^2", "N", "px"});
      kind.scale = std::pow(10, 6 * random_.uniform() - 3);
    }
    for (size_t i = 0; i < size_.columns; ++i) {
      Signal signal = random_.pick(kinds);
      signal.offset = random_.below(2) == 0 ? 0 : 4;
      signal.memory = 1 - 1 / (8 + 60 * random_.uniform());
      if (i >= 3 && !size_.plain && random_.below(4) == 0) {
        const size_t leader = random_.below(i);
        signal = signals_[leader];
        signal.follows = leader;
      }
      signals_.push_back(signal);
    }
  }

  Table columns(size_t frames) {
    Table table{std::vector(signals_.size() + 1, Series(frames))};
    for (size_t begin = 0; begin < frames; begin += size_.episode_frames) {
      table.episodes.push_back({std::to_string(table.episodes.size()), "synthetic", begin,
                                std::min(begin + size_.episode_frames, frames)});
    }
    for (size_t i = 0; i < signals_.size(); ++i) {
      const Signal& signal = signals_[i];
      double state = 0;
      for (size_t t = 0; t < frames; ++t) {
        const double memory = t % size_.episode_frames == 0 ? 0 : signal.memory;
        state = memory * state + std::sqrt(1 - memory * memory) * random_.gaussian();
        const double led =
            signal.follows ? table.columns[*signal.follows][t] / signal.scale - signal.offset : 0;
        table.columns[i][t] =
            signal.scale * (signal.offset + (signal.follows ? 0.9 * led + 0.436 * state : state));
      }
    }
    return table;
  }

  std::string feature() {
    for (;;) {
      const size_t a = random_.below(signals_.size());
      const size_t b = random_.below(signals_.size());
      const size_t c = random_.below(signals_.size());
      const bool alike =
          a != b && signals_[a].unit == signals_[b].unit && signals_[a].scale == signals_[b].scale;
      const bool divides = c != a && c != b && signals_[c].offset > 0;
      const size_t form = random_.below(10);
      if (form < 2 || size_.plain) return fmt::format("c{}", a);
      if (form < 5 && alike) return fmt::format("c{} - c{}", a, b);
      if (form == 5 && divides) return fmt::format("c{} / c{}", a, c);
      if (form == 6 && alike && signals_[a].offset == signals_[b].offset)
        return fmt::format("abs(c{} - c{})", a, b);
      if (form > 6 && alike && divides) return fmt::format("(c{} - c{}) / c{}", a, b, c);
    }
  }

  // One that holds on about this share of the frames.
  std::string predicate(const Table& table, double share) {
    const std::string text = feature();
    const Model model = compile(parse(head_ + "let f = " + text + "\n"));
    const NamedValue& value = *model.find("f");
    const Series sorted = sorted_finite(evaluate(model.graph, std::array{value.node}, table)[0]);
    const auto quantile = [&](double q) {
      return sorted[static_cast<size_t>(q * static_cast<double>(sorted.size()))];
    };
    const bool above = random_.below(2) == 0;
    const bool denied = random_.below(5) == 0;
    const std::string unit = value.unit.text().empty() ? "" : " [" + value.unit.text() + "]";
    const std::string comparison =
        fmt::format("{} {} {:.4g}{} soft {:.2g}", text, above != denied ? ">" : "<",
                    quantile(above ? 1 - share : share), unit,
                    (quantile(0.7) - quantile(0.3)) * (0.02 + 0.1 * random_.uniform()));
    return denied ? "not (" + comparison + ")" : comparison;
  }

  std::string condition(const Table& table) {
    const double share = random_.pick(std::array{0.01, 0.03, 0.06, 0.12});
    if (size_.noise || (size_.plain && random_.below(3) == 0))
      return fmt::format("chance({})", share / 3);
    const size_t form = random_.below(8);
    const auto two = [&](double each, const char* connective) {
      const std::string first = predicate(table, each);
      return first + connective + predicate(table, each);
    };
    if (form < 3) return predicate(table, share);
    if (form == 3) return two(std::sqrt(share), " and ");
    if (form == 4) return two(share / 2, " or ");
    if (form == 5) return predicate(table, 3 * share) + " and chance(0.2)";
    if (form == 6) return predicate(table, share) + " or chance(0.003)";
    const std::string either = two(0.7 * std::sqrt(share), " or ");
    return "(" + either + ") and " + predicate(table, std::sqrt(share));
  }

  // A ring, so that every action recurs, and some short cuts.
  std::string rules(const Table& table) {
    std::string text;
    for (size_t from = 0; from < size_.actions; ++from) {
      text += fmt::format("rule A{} -> A{} when {}\n", from, (from + 1) % size_.actions,
                          condition(table));
      if (size_.actions == 2 || random_.below(3) != 0) continue;
      const size_t to = (from + 2 + random_.below(size_.actions - 2)) % size_.actions;
      text += fmt::format("rule A{} -> A{} when {}\n", from, to, condition(table));
    }
    return text;
  }

  // Draws actions and outputs. Gives how often the least used rule fired.
  double act(const Model& model, Table& table) {
    const Replay replayed = replay(model, table);
    std::vector<double> fired(model.rules.size());
    size_t action = 0;
    for (size_t t = 0; t < table.frames(); ++t) {
      if (t % size_.episode_frames == 0) action = random_.below(size_.actions);
      for (size_t r = 0; r < fired.size() && t % size_.episode_frames > 0; ++r) {
        if (model.rules[r].from != action || random_.uniform() >= replayed.fires[r][t]) continue;
        action = model.rules[r].to;
        fired[r] += 1;
        break;
      }
      if (size_.labelled) table.labels.push_back(static_cast<int8_t>(action));
      table.columns.back()[t] = separation_ * static_cast<double>(action) + random_.gaussian();
    }
    for (size_t t = table.labels.size(); t-- > 0;)
      table.labels[t] = table.labels[t - std::min(size_.lateness, t % size_.episode_frames)];
    return std::ranges::min(fired);
  }

  void flip(Table& table) {
    for (int8_t& label : table.labels) {
      if (size_.flipped == 0 || random_.uniform() >= size_.flipped) continue;
      const size_t other = static_cast<uint8_t>(label) + 1 + random_.below(size_.actions - 1);
      label = static_cast<int8_t>(other % size_.actions);
    }
  }

  Random random_;
  PlantedSize size_;
  double separation_ = 0;
  std::vector<Signal> signals_;
  std::string head_;
};

}  // namespace

Planted plant(uint64_t seed, PlantedSize size) { return Planter(seed, size).plant(); }

}  // namespace pilot::bench
