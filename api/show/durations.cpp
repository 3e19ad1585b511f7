#include "api/show/durations.hpp"

#include <fmt/core.h>

#include <numeric>

namespace pilot::jobs {
namespace {

double mean_of(const Series& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

Json side_json(const Series& lengths, const Series& marks) {
  Json object{{"visits", lengths.size()}};
  if (lengths.empty()) return object;
  object.update({{"mean", mean_of(lengths)},
                 {"median", quantile_of(lengths, 0.5)},
                 {"p90", quantile_of(lengths, 0.9)}});
  for (const double mark : marks) {
    object["under"][fmt::format("{:g}", mark)] = share_under(lengths, mark);
    object["over"][fmt::format("{:g}", mark)] = share_over(lengths, mark);
  }
  return object;
}

std::string side_text(const Series& lengths, const Series& marks) {
  std::string text = fmt::format("{:>9}", lengths.size());
  if (lengths.empty()) return text;
  for (const double value :
       {mean_of(lengths), quantile_of(lengths, 0.5), quantile_of(lengths, 0.9)})
    text += fmt::format("{:>10.4g}", value);
  for (size_t i = 0; i < marks.size(); ++i)
    text +=
        fmt::format("{:>10.1f} %", 100 * (i == 0 ? share_under : share_over)(lengths, marks[i]));
  return text;
}

}  // namespace

Json durations_json(const Model& policy, const Durations& durations) {
  Json object{{"unit", durations.in_seconds ? "s" : "frames"},
              {"recorded_from", durations.labelled ? "labels" : "outputs"}};
  for (size_t a = 0; a < policy.actions.size(); ++a) {
    object["actions"][policy.actions[a].name] = {
        {"recorded", side_json(durations.recorded[a], durations.marks)},
        {"simulated", side_json(durations.simulated[a], durations.marks)}};
  }
  return object;
}

std::string durations_text(const Model& policy, const Durations& durations) {
  const Series& marks = durations.marks;
  size_t width = 10;
  for (const Action& action : policy.actions) width = std::max(width, action.name.size() + 2);
  std::string text = fmt::format("{:<{}}{:>9}{:>10}{:>10}{:>10}",
                                 durations.in_seconds ? "durations, seconds" : "durations, frames",
                                 width + 9, "visits", "mean", "median", "90 %");
  for (size_t i = 0; i < marks.size(); ++i)
    text += fmt::format("{:>12}", fmt::format("{} {:g}", i == 0 ? "under" : "over", marks[i]));
  for (size_t a = 0; a < policy.actions.size(); ++a) {
    text += fmt::format("\n{:<{}}recorded {}\n{:<{}}simulated{}", policy.actions[a].name, width,
                        side_text(durations.recorded[a], marks), "", width,
                        side_text(durations.simulated[a], marks));
  }
  return text + (durations.labelled ? "\n"
                                    : "\nWith no labels, the recorded actions are the likeliest "
                                      "path given the outputs.\n");
}

}  // namespace pilot::jobs
