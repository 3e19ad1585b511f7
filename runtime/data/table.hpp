// Demonstrations in memory: the columns that a model reads, all episodes end to end.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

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
  std::vector<Series> columns;    // as Model::columns; empty for one that is not read
  std::vector<int8_t> labels;     // an action or `unlabelled` a frame; empty with no label column
  std::vector<uint32_t> lines;    // each frame's line in its file; empty for data made in memory
  std::vector<Episode> episodes;  // none is empty

  size_t frames() const { return episodes.empty() ? 0 : episodes.back().end; }
  const Episode& episode_of(size_t frame) const;
  // In the order in which they first appear.
  std::vector<Group> groups() const;
  // "file:line", for messages.
  std::string place(size_t frame) const;
  // A table of these stretches of frames, each an episode of its own.
  Table subset(std::span<const Episode> stretches) const;
};

}  // namespace pilot
