#include "api/jobs/explain.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/data/csv/text.hpp"

namespace pilot::jobs {
namespace {

size_t chosen_frame(const ExplainOptions& options, const Table& table) {
  Episode within{.end = table.frames()};
  if (!options.episode.empty()) {
    const auto found = std::ranges::find(table.episodes, options.episode, &Episode::name);
    if (found == table.episodes.end()) {
      throw UserError(fmt::format("there is no episode {}; the first is called {}",
                                  csv::shown(options.episode), csv::shown(table.episodes[0].name)));
    }
    within = *found;
  }
  if (*options.frame >= within.frames()) {
    throw UserError(fmt::format("there is no frame {}; they run from 0 to {}", *options.frame,
                                within.frames() - 1));
  }
  return within.begin + *options.frame;
}

}  // namespace

Explained explain(const Model& policy, const Recordings& data, const ExplainOptions& options,
                  const Warn& warn) {
  if (!options.episode.empty() && !options.frame) throw UsageError("--episode needs --frame");
  Explained result{std::make_unique<const Loaded>(
      load_for(policy, data, {.label = options.label, .warn = warn}))};
  const auto& [model, table] = *result.loaded;
  if (options.frame) {
    result.frame = chosen_frame(options, table);
    result.found = moment(model, table, result.frame);
  } else {
    result.found = pilot::explain(model, table);
  }
  return result;
}

}  // namespace pilot::jobs
