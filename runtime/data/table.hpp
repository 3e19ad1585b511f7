// Demonstrations in memory: the columns that a model reads, all episodes end to end.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lang/ir/pace.hpp"

namespace pilot {

using Series = std::vector<double>;

inline constexpr int8_t unlabelled = -1;

struct Episode {
  std::string name;
  std::string file;
  size_t begin = 0;
  size_t end = 0;
  std::string group;  // whose it is; empty if it is a group by itself

  size_t frames() const { return end - begin; }
};

// What is held out, resampled or counted as independent as a whole.
struct Group {
  std::string name;
  std::vector<Episode> episodes;
};

struct Table {
  std::vector<Series> columns;  // as Model::columns; empty for one that is not read
  std::vector<int8_t> labels;   // an action or `unlabelled` a frame; empty with no label column
  std::vector<uint32_t> lines;  // each frame's line in its file; empty for data that was not loaded
  std::vector<Episode> episodes;  // none is empty

  // By frame: whether it stands in a short gap of the clock, and is no row of the data. All its
  // cells but the time are missing. Empty if there is no such frame.
  std::vector<bool> filled;
  // The frame of each row, in the order of the data. Empty if the frames are the rows, in order.
  std::vector<uint32_t> order;
  std::optional<Pace> pace;  // by which the loader told the gaps
  size_t short_gaps = 0;
  size_t long_gaps = 0;
  size_t repeated_times = 0;
  bool from_sheets = false;  // its lines are those of the sheets as CSV, where row 0 is line 2

  size_t frames() const { return episodes.empty() ? 0 : episodes.back().end; }
  // The frames that are not filled in.
  size_t rows() const;
  bool is_row(size_t frame) const { return filled.empty() || !filled[frame]; }
  // For a table as it was loaded; a subset has no `order`.
  size_t frame_of_row(size_t row) const { return order.empty() ? row : order[row]; }
  const Episode& episode_of(size_t frame) const;
  // In the order in which they first appear.
  std::vector<Group> groups() const;
  // "file:line", for messages.
  std::string place(size_t frame) const;
  // A table of these stretches of frames, each an episode of its own.
  Table subset(std::span<const Episode> stretches) const;
};

}  // namespace pilot
