// A cause comes before the switch, and the label follows it. A leak moves with the label, or after.
#include "synth/starter/leaks.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "runtime/data/csv/text.hpp"

namespace pilot::starter {
namespace {

// Fewer coincidences than this may be luck.
constexpr size_t several = 5;

bool differ(double a, double b) { return a != b && !(std::isnan(a) && std::isnan(b)); }

class Inquiry {
 public:
  Inquiry(const Field& field, const Field& label, const Order& order)
      : field_(field), label_(label), order_(order) {}

  std::string verdict() const {
    if (std::string how = as_copy(); !how.empty()) return how;
    if (!field_.is_number() && !is_kin()) return {};
    if ((is_kin() || field_.values.size() > few_values) && marks_switches(0, differ))
      return "it changes just when the labels do";
    if (field_.is_number() && is_timer())
      return "it is a timer that starts again when the labels switch";
    return {};
  }

 private:
  double x(size_t i) const { return field_.cells[order_.rows[i]]; }
  double y(size_t i) const { return label_.cells[order_.rows[i]]; }

  // Calls `use` with each place, and that `shift` frames later, where both have `history` frames
  // before them.
  void each_pair(ptrdiff_t shift, size_t history, auto use) const {
    for (const Episode& episode : order_.episodes) {
      for (size_t i = episode.begin + history + std::max<ptrdiff_t>(-shift, 0);
           i + std::max<ptrdiff_t>(shift, 0) < episode.end; ++i)
        use(i, i + shift);
    }
  }

  // Whether nearly all of the column's moves of some kind fall on a switch, far more than by
  // chance.
  bool marks_switches(ptrdiff_t shift, auto is_move) const {
    size_t frames = 0;
    size_t switches = 0;
    size_t moves = 0;
    size_t both = 0;
    each_pair(shift, 1, [&](size_t i, size_t j) {
      if (std::isunordered(y(j - 1), y(j))) return;
      const bool moved = is_move(x(i - 1), x(i));
      ++frames;
      switches += y(j - 1) != y(j) ? 1 : 0;
      moves += moved ? 1 : 0;
      both += moved && y(j - 1) != y(j) ? 1 : 0;
    });
    return both >= several && 10 * both >= 9 * moves && 2 * switches < frames;
  }

  // A column that jumps back on the frame of a switch shows that switch. A frame earlier or later
  // it may be a store that the agent empties, unless it goes as evenly as a clock.
  bool is_timer() const {
    if (field_.values.size() <= 3) return false;
    Series steps;
    order_.each_step(field_.cells, [&](size_t from, size_t to) {
      if (const double step = step_of(field_, from, to); step > 0 || step < 0)
        steps.push_back(step);
    });
    const double usual = median_of(steps);
    const auto is_usual = [&](double step) { return std::fabs(step / usual - 1) < 0.25; };
    const auto is_back = [&](double from, double to) { return (to - from) * usual < 0; };
    const auto backs = std::ranges::count_if(steps, [&](double step) { return is_back(0, step); });
    const bool even =
        10 * std::ranges::count_if(steps, is_usual) >= 9 * (std::ssize(steps) - backs);
    return marks_switches(0, is_back) ||
           (even && (marks_switches(1, is_back) || marks_switches(-1, is_back)));
  }

  // By its name, or by the words that it holds.
  bool is_kin() const {
    const auto among_labels = [&](const std::string& text) {
      return std::ranges::count(label_.texts, csv::caseless(text), csv::caseless) > 0;
    };
    return field_.says.job == Header::Job::Label ||
           std::ranges::any_of(field_.says.words,
                               [&](const std::string& word) {
                                 return word.size() > 2 &&
                                        (label_.says.has(word) || among_labels(word));
                               }) ||
           (field_.texts.size() <= 2 * label_.values.size() &&
            std::ranges::count_if(field_.texts, among_labels) >= 2);
  }

  // The commonest distance from a change of the column to the nearest switch.
  ptrdiff_t usual_lead() const {
    std::map<ptrdiff_t, size_t> votes{{0, 0}};
    std::vector<ptrdiff_t> switches;
    each_pair(0, 1, [&](size_t i, size_t) {
      if (differ(y(i - 1), y(i))) switches.push_back(static_cast<ptrdiff_t>(i));
    });
    each_pair(0, 1, [&](size_t i, size_t) {
      if (!differ(x(i - 1), x(i))) return;
      const auto now = static_cast<ptrdiff_t>(i);
      const auto next = std::ranges::lower_bound(switches, now) - switches.begin();
      for (auto k = std::max<ptrdiff_t>(next - 2, 0); k < std::min(next + 2, std::ssize(switches));
           ++k)
        ++votes[switches[k] - now];
    });
    return std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
  }

  struct Agreement {
    double kappa = 0;
    std::map<double, double> meaning;  // the label that each value goes with most
  };

  Agreement agreement(ptrdiff_t shift) const {
    std::map<double, std::map<double, double>> counts;
    std::map<double, double> labels;
    double all = 0;
    each_pair(shift, 0, [&](size_t i, size_t j) {
      if (std::isunordered(x(i), y(j))) return;
      ++counts[x(i)][y(j)];
      ++labels[y(j)];
      ++all;
    });
    Agreement found;
    double agreed = 0;
    double by_chance = 0;
    for (const auto& [value, own] : counts) {
      const auto best = std::ranges::max_element(own, {}, [](const auto& n) { return n.second; });
      found.meaning[value] = best->first;
      agreed += best->second;
      for (const auto& [label, count] : own) by_chance += count * labels[best->first] / all;
    }
    found.kappa = all > by_chance + 1e-6 ? (agreed - by_chance) / (all - by_chance) : 0;
    return found;
  }

  // Whether, where the two disagree, it is the label that comes round.
  bool is_followed(const Agreement& agreed) const {
    const auto disagree = [&](size_t i) {
      return !std::isunordered(x(i), y(i)) && agreed.meaning.at(x(i)) != y(i);
    };
    size_t ends = 0;
    size_t by_label = 0;
    each_pair(0, 1, [&](size_t i, size_t) {
      if (!disagree(i - 1) || disagree(i) || std::isunordered(x(i), y(i))) return;
      ++ends;
      by_label += x(i - 1) == x(i) ? 1 : 0;
    });
    return 4 * by_label >= 3 * ends;
  }

  std::string as_copy() const {
    const size_t kinds = field_.values.size();
    const size_t actions = label_.values.size();
    if (kinds > 2 * actions + 2) return {};
    const Agreement now = agreement(0);
    if (now.kappa > 0.999 && kinds <= actions) return "it repeats the labels";
    if (field_.runs <= several) return {};
    const ptrdiff_t lead = usual_lead();
    if (lead != 0 && kinds <= actions && agreement(lead).kappa > 0.99) {
      return fmt::format("it repeats the labels of {} frame{} {}", std::abs(lead),
                         std::abs(lead) == 1 ? "" : "s", lead > 0 ? "later" : "earlier");
    }
    const bool agrees = now.kappa > (field_.says.is_rating ? 0.3
                                     : is_kin()            ? 0.5
                                                           : 0.75) &&
                        (is_kin() || kinds <= actions + 1);
    return agrees && (field_.says.is_rating || !is_followed(now))
               ? "it agrees with the labels as a second rater would"
               : "";
  }

  const Field& field_;
  const Field& label_;
  const Order& order_;
};

}  // namespace

std::string how_it_leaks(const Field& field, const Field& label, const Order& order) {
  return Inquiry(field, label, order).verdict();
}

}  // namespace pilot::starter
