#include "api/recordings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/data/arrange.hpp"

namespace pilot {
namespace {

size_t length_of(const Recording& recording, const std::string& name) {
  std::set<size_t> lengths;
  for (const auto& [header, values] : recording.numbers) lengths.insert(values.size());
  for (const auto& [header, values] : recording.texts) lengths.insert(values.size());
  if (!recording.labels.empty()) lengths.insert(recording.labels.size());
  if (lengths.size() > 1) {
    throw UserError(name, fmt::format("its columns differ in length, from {} to {}",
                                      *lengths.begin(), *lengths.rbegin()));
  }
  if (lengths.empty() || *lengths.begin() == 0) throw UserError(name, "it has no frames");
  return *lengths.begin();
}

template <class Columns>
const auto& column_in(const Columns& columns, const Column& column, const Episode& episode) {
  const auto found = columns.find(column.header);
  if (found != columns.end()) return found->second;
  std::vector<std::string> headers;
  headers.reserve(columns.size());
  for (const auto& [header, values] : columns) headers.push_back(header);
  throw UserError(episode.file, fmt::format("there is no column `{}` among its {}{}", column.header,
                                            column.texts.empty() ? "numbers" : "texts",
                                            suggestion(column.header, headers)));
}

double code_of(const Column& column, const std::string& text) {
  if (text.empty() || std::ranges::count(column.missing_texts, text) > 0) return NAN;
  const auto found = std::ranges::find(column.texts, text);
  return found == column.texts.end() ? -1 : static_cast<double>(found - column.texts.begin());
}

void check_clock(const Column& clock, const Episode& episode, Series& times) {
  double last = -infinity;
  for (size_t t = episode.begin; t < episode.end; ++t) {
    if (std::ranges::count(clock.missing_numbers, times[t]) > 0) times[t] = NAN;
    if (times[t] < last || std::isinf(times[t])) {
      throw UserError(
          episode.file,
          fmt::format("the time on frame {} is infinite or goes backwards", t - episode.begin));
    }
    last = std::fmax(last, times[t]);
  }
}

void add_labels(const Model& model, const Recording& recording, const Episode& episode,
                Table& table) {
  table.labels.resize(table.frames(), unlabelled);
  for (size_t t = 0; t < recording.labels.size(); ++t) {
    const int label = recording.labels[t];
    if (label < -1 || label >= std::ssize(model.actions)) {
      throw UserError(episode.file,
                      fmt::format("the label {} on frame {} stands for no action", label, t));
    }
    table.labels[episode.begin + t] = static_cast<int8_t>(label);
  }
}

}  // namespace

Table load(const Model& model, const std::vector<Recording>& recordings,
           const LoadOptions& options) {
  if (recordings.empty()) throw UserError("no data was given");
  Table table;
  for (const Recording& recording : recordings) {
    const std::string name = fmt::format("recording {}", table.episodes.size());
    table.episodes.push_back(
        {name, name, table.frames(), table.frames() + length_of(recording, name)});
  }
  table.columns.resize(model.columns.size());
  std::set<std::string> absent_objects;
  for (size_t c = 0; c < model.columns.size(); ++c) {
    const Column& column = model.columns[c];
    if (!column.read) continue;
    Series& values = table.columns[c];
    values.reserve(table.frames());
    bool absent = false;
    for (size_t r = 0; r < recordings.size(); ++r) {
      const Episode& episode = table.episodes[r];
      const auto has_header = [&](const std::string& header) {
        return recordings[r].numbers.contains(header) || recordings[r].texts.contains(header);
      };
      if (options.outputs_optional && column.role == Column::Role::Output &&
          !has_header(column.header)) {
        values.resize(episode.end, NAN);
        absent = true;
      } else if (const auto object = unlogged_object(model, column, has_header)) {
        values.resize(episode.end, NAN);
        absent_objects.insert(*object);
      } else if (column.texts.empty()) {
        const Series& given = column_in(recordings[r].numbers, column, episode);
        values.insert(values.end(), given.begin(), given.end());
      } else {
        for (const std::string& text : column_in(recordings[r].texts, column, episode))
          values.push_back(code_of(column, text));
      }
      if (c == model.clock) check_clock(column, episode, values);
    }
    if (absent)
      options.warn(fmt::format("the absent output `{}` counts as missing", column.header));
  }
  for (const std::string& object : absent_objects)
    options.warn(fmt::format("the absent object `{}` counts as missing", object));
  for (size_t r = 0; r < recordings.size() && options.labels; ++r) {
    if (!recordings[r].labels.empty()) add_labels(model, recordings[r], table.episodes[r], table);
  }
  Steps steps;
  if (const auto step = median_step(model, table)) steps.add(*step);
  table.pace = find_pace(model, steps, std::array{OwnSteps{.steps = &steps}}, options.warn);
  return table;
}

}  // namespace pilot
