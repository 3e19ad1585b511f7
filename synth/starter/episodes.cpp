#include "synth/starter/episodes.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "synth/starter/clocks.hpp"

namespace pilot::starter {
namespace {

using Job = Header::Job;

// What is tried at most, where each try sorts all the rows.
constexpr size_t most_clocks = 4;
constexpr size_t most_interleaved = 8;

Order by_file(std::span<const size_t> file_ends) {
  Order order{std::vector<uint32_t>(file_ends.back())};
  std::iota(order.rows.begin(), order.rows.end(), 0);
  size_t begin = 0;
  for (const size_t end : file_ends) {
    if (end > begin) order.episodes.push_back({.begin = begin, .end = end});
    begin = end;
  }
  return order;
}

// Each episode in the order of this column.
Order sorted(Order order, const Field& by) {
  const auto key = [&](uint32_t row) {
    return std::pair(std::isnan(by.cells[row]), by.cells[row]);
  };
  for (const Episode& episode : order.episodes)
    std::ranges::stable_sort(std::span(order.rows).subspan(episode.begin, episode.frames()), {},
                             key);
  return order;
}

// Each episode cut wherever the column changes.
Order cut(Order order, const Field& key) {
  for (const Episode& episode : std::exchange(order.episodes, {})) {
    for (size_t i = episode.begin; i < episode.end; ++i) {
      if (i == episode.begin || key.cells[order.rows[i]] != key.cells[order.rows[i - 1]])
        order.episodes.push_back({.begin = i});
      order.episodes.back().end = i + 1;
    }
  }
  return order;
}

// Each episode as one for each of the column's values.
Order gathered(const Order& order, const Field& key) { return cut(sorted(order, key), key); }

bool takes_turns(const Field& key, const Order& order) {
  return 4 * Trend(key, order).changes() > order.steps() && order.steps() > 20;
}

bool comes_back(const Field& key, const Order& order) {
  return gathered(order, key).episodes.size() < cut(order, key).episodes.size();
}

double roughness(const Field& field, const Order& order) {
  double sum = 0;
  order.each_step(field.cells, [&](size_t from, size_t to) {
    const double step = std::fabs(field.cells[to] - field.cells[from]);
    sum += !field.is_number() ? std::min(step, 1.0) : std::isfinite(step) ? step : 0;
  });
  return sum / static_cast<double>(order.steps() + 1);
}

// The episodes under one clock, or none, as columns are taken to mark them.
class Attempt {
 public:
  Attempt(const Framing& given, Field* clock, const Fields& free, Order files)
      : framing{given.episode, given.group, clock}, order(std::move(files)), free_(free) {
    for (Field* key : std::exchange(framing.episode, {})) take(key);
    if (!given.episode.empty()) return;
    if (given.group != nullptr && Trend(*given.group, order).changes() > 0) take(given.group);
    for (Field* field : free) {
      if (field != clock && field->present == order.rows.size() && field->values.size() > 1 &&
          (field->whole || field->says.job == Job::Episode))
        keys_.push_back(field);
    }
    // What is named as an id comes first, then text, then what changes least.
    std::ranges::stable_sort(keys_, {}, [](const Field* key) {
      return std::tuple(!is_named(*key), !key->says.is_id, key->is_number(), key->runs);
    });
    for (Field* key : keys_) {
      if (is_named(*key) && bears_out(*key)) take(key);
    }
    if (clock != nullptr && is_surely_time(*clock)) explain_clock();
    for (Field* key : keys_) {
      if (is_nameless_id(*key)) take(key);
    }
  }

  bool keeps_time() const {
    const Trend trend(*framing.clock, order);
    return trend.falls == 0 && 25 * trend.rises > trend.steps;
  }

  Framing framing;
  Order order;

 private:
  struct Changes {
    size_t all = 0;
    size_t at_breaks = 0;  // where the clock falls or leaps
    size_t at_falls = 0;
  };

  static bool is_named(const Field& key) {
    return key.says.job == Job::Subject || key.says.job == Job::Episode;
  }

  void take(Field* key) {
    framing.episode.push_back(key);
    Order whole = gathered(order, *key);
    const bool joins = framing.clock != nullptr && Trend(*framing.clock, whole).falls == 0;
    order = joins || takes_turns(*key, order) ? std::move(whole) : cut(order, *key);
    pace_.reset();
  }

  Changes changes_of(const Field& key) {
    const Field* clock = framing.clock;
    if (!pace_ && clock != nullptr) pace_ = Trend(*clock, order).usual;
    Changes found;
    order.each_step(key.cells, [&](size_t from, size_t to) {
      if (key.cells[from] == key.cells[to]) return;
      ++found.all;
      const double step = clock != nullptr ? step_of(*clock, from, to) : 0;
      found.at_falls += step < 0 ? 1 : 0;
      found.at_breaks += step < 0 || step > 10 * pace_.value_or(1) ? 1 : 0;
    });
    return found;
  }

  // Rows of one agent resemble each other, and each has a time of its own.
  bool interleaves(const Field& key) const {
    const Order apart = gathered(order, key);
    if (apart.rows.size() < 5 * apart.episodes.size()) return false;
    if (framing.clock != nullptr) {
      const Trend before(*framing.clock, order);
      const Trend after(*framing.clock, apart);
      if (after.falls > 0) return key.says.job == Job::Subject;
      const bool parts_ties =
          4 * before.rises < 3 * before.steps && 100 * after.rises > 99 * after.steps;
      const bool even = 10 * after.regular > 7 * after.steps;
      if (parts_ties && (is_named(key) || even)) return true;
      if (!is_named(key) && !parts_ties && !even) return false;
    }
    if (key.says.job == Job::Subject) return true;
    size_t smoother = 0;
    size_t others = 0;
    for (const Field* other : free_) {
      if (other == &key || other == framing.clock || other->whole || ++others > 32) continue;
      smoother += 2 * roughness(*other, apart) < roughness(*other, order) ? 1 : 0;
    }
    return 2 * smoother > std::min<size_t>(others, 32);
  }

  // Whether these episodes only take apart what, put in the order of time, is one even recording.
  bool is_one_timeline(const Order& parts) const {
    const Trend apart(*framing.clock, parts);
    const Trend merged(*framing.clock, sorted(order, *framing.clock));
    return merged.regular * apart.steps > apart.regular * merged.steps &&
           (merged.usual > 0.75 * apart.usual || 10 * merged.regular > 9 * merged.steps);
  }

  // A flag may be called `run`, and a road's surface `track`.
  bool bears_out(const Field& key) {
    const Changes changes = changes_of(key);
    if (changes.all == 0) return false;
    if (takes_turns(key, order) && interleaves(key)) return true;
    if (2 * changes.all > order.steps()) return false;
    return changes.at_breaks == changes.all || !comes_back(key, order) ||
           (key.is_number() && key.values.size() > 2);
  }

  // A column of any name marks episodes if it changes only where the clock breaks, or if it sorts
  // out rows that take turns.
  void explain_clock() {
    while (Trend(*framing.clock, order).falls > 0) {
      Field* best = nullptr;
      std::pair<size_t, size_t> most;
      for (Field* key : keys_) {
        const Changes changes = changes_of(*key);
        const std::pair merit(changes.at_falls, key->values.size());
        if (changes.at_falls > 0 && merit > most && 20 * changes.at_breaks >= 19 * changes.all &&
            3 * changes.all <= order.steps() && !is_one_timeline(cut(order, *key)))
          std::tie(best, most) = std::pair(key, merit);
      }
      if (best == nullptr) break;
      take(best);
    }
    size_t tries = 0;
    for (Field* key : keys_) {
      if (is_named(*key) || key->runs < 2 * key->values.size() || !takes_turns(*key, order))
        continue;
      if (interleaves(*key)) return take(key);
      if (++tries == most_interleaved) return;
    }
  }

  // Names or ids, several, none of which ever comes back.
  bool is_nameless_id(const Field& key) {
    if ((key.kind != Field::Kind::Text && !key.says.is_id) || key.says.job == Job::Label ||
        3 * key.runs > key.present || key.values.size() < std::min(key.runs, Field::most_texts))
      return false;
    const Changes changes = changes_of(key);
    return framing.clock == nullptr
               ? changes.all >= 4
               : changes.all >= 2 && changes.at_breaks == changes.all && changes.at_falls == 0;
  }

  const Fields& free_;
  Fields keys_;
  std::optional<double> pace_;
};

// A subject, or else an id of each file that holds several episodes.
Field* find_group(const Fields& free, const Order& order, const Order& files) {
  Field* best = nullptr;
  const auto rank = [](const Field* f) {
    return std::pair(f->says.job != Job::Subject, f->values.size());
  };
  for (Field* field : free) {
    if (!field->whole || field->present < order.rows.size() || field->values.size() < 2) continue;
    const bool of_files = field->kind != Field::Kind::Date && files.episodes.size() >= 5 &&
                          order.episodes.size() > files.episodes.size() &&
                          names_each(*field, files);
    if ((of_files || (field->says.job == Job::Subject && Trend(*field, order).changes() == 0)) &&
        (best == nullptr || rank(field) < rank(best)))
      best = field;
  }
  return best;
}

}  // namespace

bool names_each(const Field& field, const Order& order) {
  return field.values.size() == std::min(order.episodes.size(), Field::most_texts) &&
         Trend(field, order).changes() == 0;
}

Order find_framing(Framing& framing, const Fields& free, std::span<const size_t> file_ends) {
  const Order files = by_file(file_ends);
  Fields clocks = framing.clock != nullptr ? Fields{framing.clock} : likely_clocks(free);
  clocks.resize(std::min(clocks.size(), most_clocks));
  std::optional<Attempt> attempt;
  for (Field* clock : clocks) {
    if (attempt.emplace(framing, clock, free, files).keeps_time() || framing.clock != nullptr)
      break;
    attempt.reset();
  }
  if (!attempt) {
    attempt.emplace(framing, nullptr, free, files);
    attempt->framing.clock = nameless_clock(free, attempt->order);
  }
  const bool given = !framing.episode.empty();
  framing = attempt->framing;
  if (framing.group == nullptr) {
    Fields candidates = free;
    if (given) candidates.insert(candidates.end(), framing.episode.begin(), framing.episode.end());
    framing.group = find_group(candidates, attempt->order, files);
  }
  return std::move(attempt->order);
}

}  // namespace pilot::starter
