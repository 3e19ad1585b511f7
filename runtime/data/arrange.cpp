#include "runtime/data/arrange.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "runtime/data/csv/text.hpp"

namespace pilot {
namespace {

std::string counted(size_t count, std::string_view thing) {
  return fmt::format("{} {}{}", count, thing, count == 1 ? "" : "s");
}

}  // namespace

// Goes through the rows once to find where each belongs, and moves them only if it must.
class Arranger::Pass {
 public:
  Pass(Arranger& owner, Gathered rows, std::span<const Strand> strands)
      : owner_(owner), rows_(std::move(rows)), strands_(strands), empty_(rows_.empty.begin()) {
    if (owner.pace_) clock_ = rows_.table.columns[*owner.model_.clock].data();
  }

  void follow(size_t strand, size_t begin, size_t end) {
    State& state = owner_.states_[strand];
    for (size_t row = begin; row < end; ++row) {
      for (; empty_ != rows_.empty.end() && *empty_ <= row; ++empty_) ++skipped_;
      if (skipped_ > 0 && empty_[-1] == row) continue;
      const size_t skipped = std::exchange(skipped_, 0);
      const bool goes_on = std::exchange(owner_.last_strand_, strand) == strand;
      const Ticker::Tick tick =
          clock_ == nullptr ? Ticker::Tick() : state.ticker.tick(*owner_.pace_, clock_[row]);
      if (clock_ != nullptr) clock_[row] = tick.time;
      if (tick.restarts) note(owner_.long_gaps_, strand, row);
      if (tick.repeats) note(owner_.repeats_, strand, row);
      if (tick.restarts || state.batch != owner_.batches_) open(strand, tick.restarts);
      // Empty rows within an episode are lost samples, as far as its clock has room for them.
      const size_t lost = !goes_on              ? 0
                          : owner_.model_.clock ? std::min(skipped, tick.missing)
                                                : skipped;
      if (tick.missing > 0) fill(strand, row, tick, lost);
      for (size_t i = lost; i > 0; --i) {
        if (tick.missing == 0) note(owner_.empty_frames_, strand, row - i);
        place(state, row - i);
      }
      place(state, row);
    }
  }

  Batch finish() && {
    Table& table = rows_.table;
    size_t frames = 0;
    for (Episode& episode : table.episodes) {
      episode.begin = frames;
      episode.end = frames += episode.end;
    }
    if (frames > std::numeric_limits<uint32_t>::max())
      throw UserError("the data has more frames than the limit of 4,294,967,295");
    const bool in_place = frames == rows_.rows() && fills_.empty() &&
                          std::ranges::all_of(moves_, [&](const Move& move) {
                            return table.episodes[move.episode].begin + move.frame == move.row;
                          });
    if (!in_place) move_rows();
    return {std::move(table), std::move(parts_)};
  }

 private:
  // Rows that stay together.
  struct Move {
    uint32_t row = 0;
    uint32_t count = 0;
    uint32_t episode = 0;
    uint32_t frame = 0;  // within it
  };
  struct Fill {
    size_t episode = 0;
    size_t frame = 0;
    Ticker::Tick tick;  // of the row after it
    size_t rows = 0;    // its last frames are empty rows
  };

  void note(Tally& tally, size_t strand, size_t row) const {
    const Table& table = rows_.table;
    if (tally.count++ > 0 || table.lines[row] == 0) return;
    const Table one{.lines = {table.lines[row]},
                    .episodes = {{.file = strands_[strand].file, .end = 1}},
                    .from_sheets = table.from_sheets};
    tally.first = one.place(0);
  }

  void open(size_t strand, bool restarts) {
    State& state = owner_.states_[strand];
    if (restarts || state.batch == 0) {
      state.name = strands_[strand].name;
      for (size_t& count = owner_.names_[state.name]; count++ > 0;) {
        state.name = fmt::format("{} ({})", strands_[strand].name, count);
        if (owner_.names_.emplace(state.name, 1).second) break;
      }
      state.frames = 0;
    }
    state.batch = owner_.batches_;
    state.episode = parts_.size();
    parts_.push_back({strand, state.frames});
    rows_.table.episodes.push_back(
        {state.name, strands_[strand].file, 0, 0, strands_[strand].group});
  }

  // Until finish(), an episode's end is its length.
  void place(State& state, size_t row) {
    const size_t frame = rows_.table.episodes[state.episode].end++;
    ++state.frames;
    if (!moves_.empty()) {
      Move& last = moves_.back();
      if (last.episode == state.episode && last.row + last.count == row &&
          last.frame + last.count == frame) {
        ++last.count;
        return;
      }
    }
    moves_.push_back({static_cast<uint32_t>(row), 1, static_cast<uint32_t>(state.episode),
                      static_cast<uint32_t>(frame)});
  }

  void fill(size_t strand, size_t row, const Ticker::Tick& tick, size_t rows) {
    State& state = owner_.states_[strand];
    size_t& length = rows_.table.episodes[state.episode].end;
    fills_.push_back({state.episode, length, tick, rows});
    length += tick.missing - rows;
    state.frames += tick.missing - rows;
    owner_.filled_ += tick.missing;
    note(owner_.short_gaps_, strand, row);
  }

  // One column at a time, so that memory grows by only that.
  void move_rows() {
    Table& table = rows_.table;
    for (Move& move : moves_)
      move.frame += static_cast<uint32_t>(table.episodes[move.episode].begin);
    const auto move_column = [&]<class Cell>(std::vector<Cell>& cells, Cell absent) {
      if (cells.empty()) return;
      std::vector<Cell> moved(table.frames(), absent);
      for (const Move& move : moves_) {
        for (uint32_t i = 0; i < move.count; ++i) moved[move.frame + i] = cells[move.row + i];
      }
      cells = std::move(moved);
    };
    for (Series& column : table.columns) move_column(column, missing_value);
    move_column(table.labels, unlabelled);
    move_column(table.lines, 0U);
    for (const Move& move : moves_) {
      for (uint32_t i = 0; i < move.count; ++i) table.order.push_back(move.frame + i);
    }
    for (const auto& [episode, frame, tick, rows] : fills_) {
      const size_t next = table.episodes[episode].begin + frame + tick.missing;
      for (size_t i = 1; i <= tick.missing; ++i) {
        table.columns[*owner_.model_.clock][next - i] =
            tick.time - static_cast<double>(i) * tick.step;
        if (i <= rows) continue;
        table.filled.resize(table.frames());
        table.filled[next - i] = true;
        table.lines[next - i] = table.lines[next - rows];
      }
    }
  }

  Arranger& owner_;
  Gathered rows_;
  std::span<const Strand> strands_;
  std::vector<size_t>::const_iterator empty_;  // the next such row
  size_t skipped_ = 0;                         // of them, since the last other row
  double* clock_ = nullptr;
  std::vector<Batch::Part> parts_;
  std::vector<Move> moves_;
  std::vector<Fill> fills_;
};

Batch Arranger::arrange(Gathered rows, std::span<const RowRun> runs,
                        std::span<const Strand> strands, const std::optional<Pace>& pace) {
  ++batches_;
  pace_ = pace;
  states_.resize(strands.size());
  const size_t count = rows.rows();
  if (count > std::numeric_limits<uint32_t>::max())
    throw UserError("the data has more frames than the limit of 4,294,967,295");
  Pass pass(*this, std::move(rows), strands);
  for (size_t i = 0; i < runs.size(); ++i)
    if (runs[i].id < strands.size())
      pass.follow(runs[i].id, runs[i].begin, i + 1 < runs.size() ? runs[i + 1].begin : count);
  Batch batch = std::move(pass).finish();
  batch.table.pace = pace;
  batch.table.short_gaps = short_gaps_.count;
  batch.table.long_gaps = long_gaps_.count;
  batch.table.repeated_times = repeats_.count;
  return batch;
}

void Arranger::report(const Warn& warn) const {
  if (empty_frames_.count > 0) {
    warn(fmt::format("{}: {} among the frames, taken as lost samples", empty_frames_.first,
                     counted(empty_frames_.count, "empty row")));
  }
  if (!pace_) return;
  const std::string column = csv::shown(model_.columns[*model_.clock].header);
  if (short_gaps_.count > 0) {
    warn(fmt::format("{}: column {} has {} of over {}, taken as {}", short_gaps_.first, column,
                     counted(short_gaps_.count, "short gap"),
                     clock_time(model_, pace_->gap.value_or(1.5 * pace_->every)),
                     counted(filled_, "missing frame")));
  }
  if (long_gaps_.count > 0) {
    warn(fmt::format("{}: column {} has {} of over {}, after which a new episode starts",
                     long_gaps_.first, column, counted(long_gaps_.count, "long gap"),
                     clock_time(model_, pace_->longest_gap())));
  }
  if (repeats_.count > 0) {
    warn(fmt::format(
        "{}: column {} repeats a time in {}, taken as {} apart; if they are different "
        "subjects, name their column with `episode`",
        repeats_.first, column, counted(repeats_.count, "row"), clock_time(model_, pace_->every)));
  }
}

Table paced(const Model& model, Table rows) {
  std::vector<RowRun> runs;
  std::vector<Strand> strands;
  rows.lines.resize(rows.frames());
  for (const Episode& episode : std::exchange(rows.episodes, {})) {
    for (size_t t = episode.begin; t < episode.end; ++t) {
      const size_t strand = rows.is_row(t) || !model.pace() ? strands.size() : SIZE_MAX;
      if (runs.empty() || runs.back().id != strand) runs.push_back({t, strand});
    }
    strands.push_back({episode.name, episode.file, episode.group});
  }
  rows.filled.clear();
  rows.order.clear();
  return Arranger(model).arrange({std::move(rows)}, runs, strands, model.pace()).table;
}

}  // namespace pilot
