// What `pilot simulate` writes: every rollout's draws, as CSV.
#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/eval/parallel.hpp"
#include "runtime/infer/decisions.hpp"
#include "runtime/simulate/simulate.hpp"

namespace pilot {
namespace {

constexpr size_t most_rows = 20'000'000;

// By drawn output: its texts as cells, if it has any.
using Cells = std::vector<std::vector<std::string>>;

Cells text_cells(const Model& model) {
  Cells cells;
  for (const size_t i : drawn_outputs(model)) {
    auto& own = cells.emplace_back();
    if (const auto column = model.outputs[i].column)
      std::ranges::transform(model.columns[*column].texts, std::back_inserter(own), csv_cell);
  }
  return cells;
}

// The rows of some rollouts, a text for each.
void write_rows(const Model& model, const Episode& episode, const std::string& name,
                const Cells& cells, const Draws& draws, std::string* texts) {
  fmt::memory_buffer row;
  for (size_t lane = 0; lane < draws.actions.size(); ++lane) {
    row.clear();
    fmt::format_to(fmt::appender(row), FMT_COMPILE("{},{},{},{}"), name, draws.first_rollout + lane,
                   draws.frame - episode.begin, model.actions[draws.actions[lane]].name);
    for (size_t i = 0; i < draws.outputs.size(); ++i) {
      row.push_back(',');
      const double value = draws.outputs[i][lane];
      if (std::isnan(value)) continue;
      if (cells[i].empty()) {
        fmt::format_to(fmt::appender(row), FMT_COMPILE("{}"), value);
      } else {
        row.append(cells[i][static_cast<size_t>(value)]);
      }
    }
    row.push_back('\n');
    texts[lane].append(row.data(), row.size());
  }
}

}  // namespace

std::string rollouts_csv(const Model& model, const Table& table, std::span<const Stretch> stretches,
                         size_t rollouts, uint64_t seed) {
  size_t frames = 0;
  for (const Stretch& stretch : stretches) frames += stretch.frames();
  if (frames > most_rows / rollouts) {
    throw UserError(fmt::format("{} rollouts of {} frames are over the limit of {} rows", rollouts,
                                frames, most_rows));
  }

  const Simulator simulator(model, table, seed);
  const Cells cells = text_cells(model);
  const size_t batch = simulator.batch_size();
  const size_t batches = (rollouts + batch - 1) / batch;
  std::vector<std::string> texts(stretches.size() * rollouts);
  parallel_for(stretches.size() * batches, [&](size_t job) {
    const Stretch stretch = stretches[job / batches];
    const size_t first = job % batches * batch;
    const Episode& episode = table.episode_of(stretch.begin);
    const std::string name = csv_cell(episode.name);
    simulator.run(stretch, first, std::min(batch, rollouts - first), [&](const Draws& draws) {
      write_rows(model, episode, name, cells, draws, &texts[job / batches * rollouts + first]);
    });
  });

  std::string csv = "episode,rollout,frame,action";
  for (const size_t i : drawn_outputs(model)) csv += "," + model.outputs[i].name;
  csv += '\n';
  size_t size = csv.size();
  for (const std::string& text : texts) size += text.size();
  csv.reserve(size);
  for (std::string& text : texts) csv += std::exchange(text, {});
  return csv;
}

}  // namespace pilot
