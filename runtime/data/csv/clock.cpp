// Whether the frames of a table come at the pace that a policy was made for.
#include "runtime/data/csv/clock.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runtime/data/load.hpp"

namespace pilot {
namespace {

std::optional<double> median_step(const Series& clock, std::span<const Episode> episodes,
                                  size_t least_steps = 1) {
  Series steps;
  if (!episodes.empty()) steps.reserve(episodes.back().end - episodes.front().begin);
  for (const Episode& episode : episodes) {
    for (size_t t = episode.begin + 1; t < episode.end; ++t) {
      if (const double step = clock[t] - clock[t - 1]; !std::isnan(step)) steps.push_back(step);
    }
  }
  if (steps.size() < least_steps) return std::nullopt;
  const auto middle = steps.begin() + std::ssize(steps) / 2;
  std::ranges::nth_element(steps, middle);
  if (steps.size() % 2 == 1) return *middle;
  return (*std::max_element(steps.begin(), middle) + *middle) / 2;
}

bool is_off(std::optional<double> step, double every) {
  constexpr double tolerance = 1.5 + 1e-9;
  return step && (*step > every * tolerance || *step * tolerance < every);
}

}  // namespace

std::optional<double> median_step(const Model& model, const Table& table) {
  if (!model.clock || table.columns[*model.clock].empty()) return std::nullopt;
  return median_step(table.columns[*model.clock], table.episodes);
}

Model with_step(Model model, const Table& table) {
  if (!model.needs_step) return model;
  // Where no episode has two frames, all lengths come to the same.
  model.program.step = median_step(model, table).value_or(infinity);
  if (model.program.step == 0) {
    throw UserError(*model.needs_step,
                    "the data's median step is 0, so this is no number of frames; give it as one");
  }
  Model counted = compile(model.program);
  counted.columns = std::move(model.columns);
  counted.sources.insert(counted.sources.end(), model.sources.begin(), model.sources.end());
  return counted;
}

void csv::check_pace(const Model& model, const Table& table, const Warn& warn) {
  if (!model.clock) return;
  const Column& clock = model.columns[*model.clock];
  const auto step = median_step(model, table);
  if (!step) return;
  const auto with_unit = [&](double time) {
    const std::string unit = clock.unit.text();
    return unit.empty() ? fmt::format("{:g}", time) : fmt::format("{:g} [{}]", time, unit);
  };
  if (model.every && is_off(step, *model.every)) {
    const bool one_file = table.episodes.front().file == table.episodes.back().file;
    const std::string cause = fmt::format(
        "the median step of column `{}` is {}, but the program says `every {}`; its probabilities "
        "and windows are per frame, so resample the data or learn the policy again",
        clock.header, with_unit(*step), with_unit(*model.every));
    throw one_file ? UserError(table.episodes[0].file, cause) : UserError(cause);
  }
  // A few steps say little about a file's pace.
  constexpr size_t least_steps = 10;
  for (auto first = table.episodes.begin(); first != table.episodes.end();) {
    const auto last = std::find_if(first, table.episodes.end(),
                                   [&](const Episode& next) { return next.file != first->file; });
    if (last - first == std::ssize(table.episodes)) return;
    const auto own = median_step(table.columns[*model.clock], {first, last}, least_steps);
    if (is_off(own, *step)) {
      warn(
          fmt::format("{}: its median step is {}, but that of all the data is {}; probabilities "
                      "and windows are per frame",
                      first->file, with_unit(*own), with_unit(*step)));
      return;
    }
    first = last;
  }
}

}  // namespace pilot
