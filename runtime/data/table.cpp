#include "runtime/data/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace pilot {

size_t Table::rows() const {
  return order.empty() ? frames() - std::ranges::count(filled, true) : order.size();
}

const Episode& Table::episode_of(size_t frame) const {
  return *std::ranges::upper_bound(episodes, frame, {}, &Episode::end);
}

std::vector<Group> Table::groups() const {
  std::vector<Group> all;
  std::map<std::string_view, size_t> places;
  for (const Episode& episode : episodes) {
    const bool alone = episode.group.empty();
    const size_t at = alone ? all.size() : places.emplace(episode.group, all.size()).first->second;
    if (at == all.size()) all.push_back({alone ? episode.name : episode.group});
    all[at].episodes.push_back(episode);
  }
  return all;
}

std::string Table::place(size_t frame) const {
  const Episode& episode = episode_of(frame);
  if (lines.empty()) return fmt::format("{} frame {}", episode.file, frame - episode.begin);
  if (from_sheets) return fmt::format("{} row {}", episode.file, lines[frame] - 2);
  return fmt::format("{}:{}", episode.file, lines[frame]);
}

Table Table::subset(std::span<const Episode> stretches) const {
  Table part{.pace = pace, .from_sheets = from_sheets};
  for (const Episode& stretch : stretches) {
    const size_t begin = part.frames();
    part.episodes.push_back(
        {stretch.name, stretch.file, begin, begin + stretch.frames(), stretch.group});
  }
  const auto gather = [&](const auto& all, auto& some) {
    if (all.empty()) return;
    some.reserve(part.frames());
    for (const Episode& s : stretches) {
      const auto first = all.begin() + static_cast<ptrdiff_t>(s.begin);
      some.insert(some.end(), first, first + static_cast<ptrdiff_t>(s.frames()));
    }
  };
  for (const Series& column : columns) gather(column, part.columns.emplace_back());
  gather(labels, part.labels);
  gather(lines, part.lines);
  gather(filled, part.filled);
  return part;
}

}  // namespace pilot
