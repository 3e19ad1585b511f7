#include "runtime/data/episodes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "runtime/data/csv/text.hpp"

namespace pilot {
namespace {

constexpr size_t none = SIZE_MAX;

}  // namespace

Table Sorter::sort(Gathered rows) {
  const std::vector<RowRun> runs = assign(rows);
  settle_pace(warn_);
  if (model_.is_paced() && !pace_ && steps_.repeats() > 0) {
    throw UserError(strands_[0].file,
                    fmt::format("column {} never advances, so it is no clock",
                                csv::shown(model_.columns[*model_.clock].header)));
  }
  auto [table, parts] = arranger_.arrange(std::move(rows), runs, strands_, pace_);
  check_lengths(table);
  // The pieces of a recording are one person's. Those of the only recording are all that can be
  // held out, as the stretches of an only episode are.
  std::vector<size_t> first(strands_.size(), none);
  for (size_t i = 0; i < parts.size() && strands_.size() > 1; ++i) {
    size_t& head = first[parts[i].strand];
    if (head == none) head = i;
    if (head != i && strands_[parts[i].strand].group.empty())
      table.episodes[i].group = table.episodes[head].group = table.episodes[head].name;
  }
  return std::move(table);
}

Batch Sorter::sort_next(Gathered rows, bool last) {
  const std::vector<RowRun> runs = assign(rows);
  constexpr size_t enough_steps = 100;
  if (!settled_ && (last || steps_.count() >= enough_steps)) {
    settle_pace(warn_);
  } else if (!settled_) {
    pace_ = model_.every ? model_.pace() : find_pace(model_, steps_, {}, [](const std::string&) {});
  }
  if (model_.is_paced() && !pace_ && steps_.repeats() > 0) {
    throw UserError(strands_[0].file,
                    fmt::format("column {} repeats its first time, and there is no step to go by; "
                                "below `time`, add a line such as `every 0.02 [s]`",
                                csv::shown(model_.columns[*model_.clock].header)));
  }
  return arranger_.arrange(std::move(rows), runs, strands_, pace_);
}

void Sorter::settle_pace(const Warn& warn) {
  std::vector<OwnSteps> each;
  for (size_t i = 0; i < strands_.size() && model_.clock; ++i)
    each.push_back({strands_[i].name, strands_[i].file, &progress_[i].steps});
  pace_ = find_pace(model_, steps_, each, warn);
  settled_ = true;
}

// Turns the runs of keys into runs of strands.
std::vector<RowRun> Sorter::assign(Gathered& rows) {
  Table& table = rows.table;
  double* clock = model_.clock ? table.columns[*model_.clock].data() : nullptr;
  latest_.resize(gatherer_.keys.size(), none);
  std::vector<RowRun> runs = std::move(rows.keys);
  auto next_group = rows.groups.begin();
  size_t group = none;
  for (size_t i = 0; i < runs.size(); ++i) {
    const auto [begin, key] = runs[i];
    const size_t end = i + 1 < runs.size() ? runs[i + 1].begin : rows.rows();
    // A file may open with empty rows, which name no group.
    if (next_group != rows.groups.end() &&
        (next_group->begin <= begin ||
         (next_group->begin < end && std::ranges::binary_search(rows.empty, begin))))
      group = (next_group++)->id;
    double time = missing_value;
    for (size_t row = begin; clock != nullptr && row < end && std::isnan(time); ++row)
      time = clock[row];
    const size_t strand = runs[i].id = strand_for(key, group, time);
    if (next_group != rows.groups.end() && next_group->begin < end) {
      const Origin& origin = *gatherer_.keys[key].origin;
      throw UserError(origin.place(table.lines[next_group->begin], *origin.plan.group),
                      fmt::format("the group changes from {} to {} within episode {}; an episode "
                                  "belongs to one group, so `episode` must name a column that "
                                  "changes here too",
                                  csv::shown(strands_[strand].group),
                                  csv::shown(gatherer_.groups[next_group->id]),
                                  csv::shown(strands_[strand].name)));
    }
    rows_ += end - begin;
    if (clock != nullptr) read_clock(table, begin, end);
  }
  return runs;
}

// A name that comes back goes on with its recording if its clock does. With no clock to ask, it
// does where the names take turns, and not where each has stood for a block of rows.
size_t Sorter::strand_for(size_t key, size_t group, double time) {
  size_t& strand = latest_[key];
  if (key == key_) return strand;
  const auto& [origin, name] = gatherer_.keys[key];
  if (key_ == none || origin != gatherer_.keys[key_].origin) rows_ = stretches_ = 0;
  key_ = key;
  bool goes_on = strand != none && progress_[strand].group == group;
  if (goes_on) {
    const double step = after_midnight(*origin, progress_[strand], time) - progress_[strand].time;
    goes_on = step >= 0 || rows_ < (std::isnan(step) ? 4 : 2) * stretches_;
  }
  ++stretches_;
  came_back_ = came_back_ || goes_on;
  if (goes_on) return strand;
  strands_.push_back({name, origin->name, group == none ? "" : gatherer_.groups[group]});
  progress_.push_back({group});
  return strand = strands_.size() - 1;
}

// A time of day that falls by more than half a day has passed midnight.
double Sorter::after_midnight(const Origin& origin, const Progress& progress, double time) const {
  if (origin.clock_form != csv::time_of_day) return time;
  time += progress.midnights;
  if (!(time < progress.time)) return time;
  const double day = 86400 * Unit::try_parse("s")->in(model_.columns[*model_.clock].unit);
  return progress.time - time > day / 2 ? time + day : time;
}

void Sorter::read_clock(Table& rows, size_t begin, size_t end) {
  const Origin& origin = *gatherer_.keys[key_].origin;
  const bool wraps = origin.clock_form == csv::time_of_day;
  Progress& progress = progress_[latest_[key_]];
  double* clock = rows.columns[*model_.clock].data();
  for (size_t row = begin; row < end; ++row) {
    double time = clock[row];
    if (std::isnan(time)) {
      progress.adjacent = false;
      continue;
    }
    if (wraps) {
      const double later = after_midnight(origin, progress, time);
      if (later != time + progress.midnights) progress.midnights = later - time;
      clock[row] = time = later;
    }
    if (time < progress.time || std::isinf(time)) {
      throw UserError(origin.place(rows.lines[row], *origin.plan.clock),
                      "column " + csv::shown(model_.columns[*model_.clock].header) +
                          (std::isinf(time)
                               ? " is infinite, which is not a time"
                               : fmt::format(" goes backwards, by {:g}; sort the rows or, if a new "
                                             "trial starts here, name its column with `episode`",
                                             progress.time - time)));
    }
    if (progress.adjacent && !settled_) {
      progress.steps.add(time - progress.time);
      steps_.add(time - progress.time);
    }
    progress.time = time;
    progress.adjacent = true;
  }
}

// Rules say what follows what, so frames that stand alone are never what was meant.
void Sorter::check_lengths(const Table& table) const {
  constexpr size_t few = 5;
  const size_t alone = std::ranges::count(table.episodes, 1, &Episode::frames);
  const bool by_gaps = 2 * table.long_gaps >= alone;
  if (alone <= few || 2 * alone <= table.rows() || (model_.episode.empty() && !by_gaps)) return;
  std::vector<std::string> headers;
  for (const Column& column : model_.episode) headers.push_back(csv::shown(column.header));
  throw UserError(
      table.place(std::ranges::find(table.episodes, 1, &Episode::frames)->begin),
      fmt::format("{} of the {} episodes have only one frame, since {}", alone,
                  table.episodes.size(),
                  by_gaps ? "the clock has a long gap after most rows"
                          : fmt::format("most rows have a name of their own in {}; `episode` must "
                                        "name columns that stay the same through a recording",
                                        fmt::join(headers, ", "))));
}

}  // namespace pilot
