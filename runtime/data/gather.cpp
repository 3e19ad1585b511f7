#include "runtime/data/gather.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <set>
#include <utility>

#include "runtime/data/csv/text.hpp"
#include "runtime/data/pages.hpp"

namespace pilot {
namespace {

using Order = csv::Instant::Order;

void add_run(std::vector<RowRun>& runs, RowRun run) {
  if (runs.empty() || runs.back().id != run.id) runs.push_back(run);
}

}  // namespace

std::string Origin::place(size_t line, size_t field) const {
  if (!sheet) return csv::Fault{line, field, {}}.place(name, 0);
  return line < 2 ? name : fmt::format("{} row {}", name, line - 2);
}

Gatherer::Gatherer(const Model& model, const csv::Planner& planner, const Warn& warn, bool several)
    : model_(model), planner_(planner), warn_(warn), several_(several), levels_(model) {
  gathered_.table.columns.resize(model.columns.size());
}

void Gatherer::open(Origin origin) {
  marks_.assign(origin.plan.slots.size(), {});
  key_ids_ = {};
  blank_line_.reset();
  origins_.push_back(std::move(origin));
}

size_t Gatherer::add(const csv::Frames& frames, const csv::Position& position) {
  const Origin& origin = origins_.back();
  const size_t begin = gathered_.rows();
  for (size_t slot = 0; slot < marks_.size(); ++slot)
    marks_[slot].add(frames.marks[slot], position.first_line);
  for (const csv::Frames::Stranger& stranger : frames.strangers)
    levels_.add(stranger, origin.place(position.first_line + stranger.line, stranger.field));
  if (frames.first_blank && !blank_line_) blank_line_ = position.first_line + *frames.first_blank;
  if (frames.lines.empty()) return begin;
  const size_t last_line = position.first_line + frames.lines.back();
  if (last_line > std::numeric_limits<uint32_t>::max())
    throw UserError(origin.name, "the file has more lines than the limit of 4,294,967,295");
  if (blank_line_ && *blank_line_ < last_line) {
    throw UserError(origin.place(*blank_line_, 0),
                    "this empty row could be a frame of missing values or no frame at all; write "
                    "NA in it, or delete it");
  }
  append(frames, position);
  add_names(frames, begin);
  add_clock_forms(frames, begin);
  for (const size_t frame : frames.empty) gathered_.empty.push_back(begin + frame);
  return begin;
}

void Gatherer::append(const csv::Frames& frames, const csv::Position& position) {
  Table& table = gathered_.table;
  const csv::Plan& plan = origins_.back().plan;
  const size_t begin = gathered_.rows();
  const size_t end = begin + frames.lines.size();
  // Room that is never written costs no memory, and saves copying as the columns grow.
  const auto grow = [&](auto& series, auto filling) {
    const auto expected = static_cast<size_t>(1.1 * static_cast<double>(end) / position.progress);
    if (series.capacity() < end) reserve_column(series, std::max(expected, begin + begin / 2));
    series.resize(end, filling);
    return series.data() + begin;
  };
  for (size_t i = 0; i < model_.columns.size(); ++i) {
    if (planner_.loads(model_.columns[i])) grow(table.columns[i], missing_value);
  }
  const size_t slots = plan.slots.size();
  for (size_t slot = 0; slot < slots; ++slot) {
    double* values = &table.columns[plan.slots[slot].column][begin];
    for (size_t t = 0; t < end - begin; ++t) values[t] = frames.values[t * slots + slot];
  }
  if (plan.label || !table.labels.empty())
    std::ranges::copy(frames.labels, grow(table.labels, unlabelled));
  std::ranges::transform(frames.lines, grow(table.lines, 0U), [&](uint32_t line) {
    return static_cast<uint32_t>(position.first_line + line);
  });
  table.from_sheets = origins_.back().sheet;
}

// Unlike an episode, a group is the same one in every file that names it.
void Gatherer::add_names(const csv::Frames& frames, size_t begin) {
  const Origin& origin = origins_.back();
  const auto add_key = [&](size_t row, const std::string& cells) {
    const auto [key, fresh] = key_ids_.try_emplace(cells, keys.size());
    if (fresh) {
      std::string name = cells.empty() ? origin.title
                         : several_    ? origin.title + ':' + cells
                                       : cells;
      std::ranges::replace(name, csv::key_separator, ':');
      keys.push_back({&origin, std::move(name)});
    }
    add_run(gathered_.keys, {row, key->second});
  };
  if (origin.plan.episode.empty() && frames.empty.size() < frames.lines.size()) add_key(begin, {});
  for (const auto& [frame, cells] : frames.episodes) add_key(begin + frame, cells);
  for (const auto& [frame, name] : frames.groups) {
    const auto [group, fresh] = group_ids_.try_emplace(name, groups.size());
    if (fresh) groups.push_back(name);
    add_run(gathered_.groups, {begin + frame, group->second});
  }
}

void Gatherer::add_clock_forms(const csv::Frames& frames, size_t begin) {
  Origin& origin = origins_.back();
  for (const auto& [frame, form] : frames.clock_forms) {
    const auto fail = [&, row = begin + frame](std::string_view here, std::string_view above) {
      throw UserError(origin.place(gathered_.table.lines[row], *origin.plan.clock),
                      fmt::format("column {} holds {} here, but {} above",
                                  csv::shown(model_.columns[*model_.clock].header), here, above));
    };
    if (origin.clock_form.empty()) origin.clock_form = form.name;
    if (form.name != origin.clock_form) fail(form.name, origin.clock_form);
    if (form.order != Order::Fixed) {
      const auto named = [](Order order) {
        return order == Order::DayFirst ? "the day first" : "the month first";
      };
      if (origin.order == Order::Fixed) origin.order = form.order;
      if (form.order != origin.order) fail(named(form.order), named(origin.order));
    }
    if (form.if_day_first != 0 || (!doubts_.empty() && doubts_.back().if_day_first != 0))
      doubts_.push_back({begin + frame, form.if_day_first, &origin});
  }
}

// A file's own dates decide, and then those of the other files, if they agree.
void Gatherer::settle_dates() {
  if (doubts_.empty()) return;
  std::set<Order> shown;
  for (const Origin& origin : origins_) shown.insert(origin.order);
  shown.erase(Order::Fixed);
  doubts_.push_back({gathered_.rows()});
  for (size_t i = 0; i + 1 < doubts_.size(); ++i) {
    const auto [begin, if_day_first, origin] = doubts_[i];
    if (if_day_first == 0) continue;
    if (origin->order == Order::Fixed && shown.size() != 1) {
      throw UserError(origin->place(gathered_.table.lines[begin], *origin->plan.clock),
                      fmt::format("the date in column {} could have its day or its month first, "
                                  "and no other date shows which; write a date like 2024-01-31",
                                  csv::shown(model_.columns[*model_.clock].header)));
    }
    if ((origin->order == Order::Fixed ? *shown.begin() : origin->order) != Order::DayFirst)
      continue;
    for (size_t row = begin; row < doubts_[i + 1].begin; ++row)
      column(*model_.clock)[row] += if_day_first;
  }
  doubts_.clear();
}

void Gatherer::check_marks(const csv::Layout& layout) const {
  if (const auto fault = csv::Marks::ambiguity(marks_, layout.marks)) {
    throw UserError(
        origins_.back().place(fault->line, fault->field),
        fmt::format("in column {}, {}", csv::shown(layout.headers[fault->field]), fault->cause));
  }
}

void Gatherer::close() {
  if (key_ids_.empty()) rowless_.add(origins_.back().name);
  if (!doubts_.empty()) doubts_.push_back({gathered_.rows()});
}

Gathered Gatherer::take() {
  settle_dates();
  levels_.see(gathered_.table, warn_);
  return std::exchange(gathered_, {{std::vector<Series>(model_.columns.size())}});
}

void Gatherer::finish() const {
  if (rowless_.files > 0) {
    const std::string cause = rowless_.subject() + " a header but no rows";
    if (keys.empty()) throw UserError(cause);
    warn_(cause);
  }
  levels_.finish(warn_);
}

}  // namespace pilot
