#include "runtime/data/table.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pilot {

const Episode& Table::episode_of(size_t frame) const {
  return *std::ranges::upper_bound(episodes, frame, {}, &Episode::end);
}

std::string Table::place(size_t frame) const {
  const Episode& episode = episode_of(frame);
  if (lines.empty()) return fmt::format("{} frame {}", episode.file, frame - episode.begin);
  return fmt::format("{}:{}", episode.file, lines[frame]);
}

Table Table::subset(std::span<const Episode> stretches) const {
  Table part;
  for (const Episode& stretch : stretches) {
    const size_t begin = part.frames();
    part.episodes.push_back({stretch.name, stretch.file, begin, begin + stretch.frames()});
  }
  const auto gather = [&](const auto& all, auto& some) {
    if (all.empty()) return;
    some.reserve(part.frames());
    for (const Episode& s : stretches)
      some.insert(some.end(), all.data() + s.begin, all.data() + s.end);
  };
  for (const Series& column : columns) gather(column, part.columns.emplace_back());
  gather(labels, part.labels);
  gather(lines, part.lines);
  return part;
}

}  // namespace pilot
