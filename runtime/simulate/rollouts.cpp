#include "runtime/simulate/rollouts.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/eval/parallel.hpp"
#include "runtime/infer/decisions.hpp"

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

std::string rows_of(const Model& model, const Cells& cells, const Rollouts& all,
                    const Rollouts::Path& path) {
  const std::string name = csv_cell(path.episode);
  fmt::memory_buffer text;
  for (size_t row = path.begin; row < path.end; ++row) {
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{},{},{},{}"), name, path.rollout,
                   path.first_frame + row - path.begin, model.actions[all.actions[row]].name);
    for (size_t i = 0; i < all.outputs.size(); ++i) {
      text.push_back(',');
      const double value = all.outputs[i][row];
      if (std::isnan(value)) continue;
      if (cells[i].empty()) {
        fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), value);
      } else {
        text.append(cells[i][static_cast<size_t>(value)]);
      }
    }
    text.push_back('\n');
  }
  return fmt::to_string(text);
}

}  // namespace

Rollouts roll_out(const Model& model, const Table& table, std::span<const Stretch> stretches,
                  size_t rollouts, uint64_t seed) {
  size_t frames = 0;
  for (const Stretch& stretch : stretches) frames += stretch.frames();
  if (frames > most_rows / rollouts) {
    throw UserError(fmt::format("{} rollouts of {} frames are over the limit of {} rows", rollouts,
                                frames, most_rows));
  }

  Rollouts all;
  size_t rows = 0;
  for (const Stretch& stretch : stretches) {
    const Episode& episode = table.episode_of(stretch.begin);
    for (size_t rollout = 0; rollout < rollouts; ++rollout, rows += stretch.frames())
      all.paths.push_back(
          {episode.name, rollout, stretch.begin - episode.begin, rows, rows + stretch.frames()});
  }
  all.actions.resize(rows);
  all.outputs.resize(drawn_outputs(model).size());
  for (Series& output : all.outputs) output.resize(rows);

  const Simulator simulator(model, table, seed);
  const size_t batch = simulator.batch_size();
  const size_t batches = (rollouts + batch - 1) / batch;
  parallel_for(stretches.size() * batches, [&](size_t job) {
    const Stretch stretch = stretches[job / batches];
    const size_t first = job % batches * batch;
    const size_t begin = all.paths[job / batches * rollouts + first].begin;
    simulator.run(stretch, first, std::min(batch, rollouts - first), [&](const Draws& draws) {
      for (size_t lane = 0; lane < draws.actions.size(); ++lane) {
        const size_t row = begin + lane * stretch.frames() + draws.frame - stretch.begin;
        all.actions[row] = draws.actions[lane];
        for (size_t i = 0; i < all.outputs.size(); ++i)
          all.outputs[i][row] = draws.outputs[i][lane];
      }
    });
  });
  return all;
}

std::string rollouts_csv(const Model& model, const Rollouts& rollouts) {
  const Cells cells = text_cells(model);
  std::vector<std::string> texts(rollouts.paths.size());
  parallel_for(texts.size(),
               [&](size_t i) { texts[i] = rows_of(model, cells, rollouts, rollouts.paths[i]); });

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
