#include "api/show/inspection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "api/report/wording.hpp"
#include "runtime/data/pace.hpp"

namespace pilot::jobs {
namespace {

Json extent_json(const Extent& extent) {
  return {{"least", extent.least}, {"median", extent.median}, {"greatest", extent.greatest}};
}

std::string extent_text(const Extent& extent, int digits) {
  // Rounded first, so that 3600 is not written as 3.6e+03.
  const auto shown = [&](double x) {
    return fmt::format("{:.10g}", std::stod(fmt::format("{:.{}g}", x, digits)));
  };
  if (shown(extent.least) == shown(extent.greatest)) return shown(extent.median);
  return fmt::format("{} to {} (median {})", shown(extent.least), shown(extent.greatest),
                     shown(extent.median));
}

std::string range_text(const Column& column, const ColumnFacts& facts, size_t rows) {
  if (facts.missing == rows) return column.spare ? "nothing reads it" : "no value";
  if (column.texts.empty()) {
    const std::string unit = column.unit.text();
    return fmt::format("{:.12g} to {:.12g}{}", facts.least, facts.greatest,
                       unit.empty() ? "" : " [" + unit + "]");
  }
  const size_t known = std::reduce(facts.texts.begin(), facts.texts.end());
  return fmt::format("text: {} of its {} known texts occur, and {} rows hold another",
                     std::ranges::count_if(facts.texts, [](size_t count) { return count > 0; }),
                     facts.texts.size(), rows - facts.missing - known);
}

std::string columns_text(const Model& model, const Table& table, const Inspection& found) {
  size_t width = 6;
  for (const ColumnFacts& facts : found.columns)
    width = std::max(width, model.columns[facts.column].name.size());
  const auto line = [&](const auto& name, const auto& missing, const auto& range) {
    return fmt::format("{:<{}}  {:>9}  {}\n", name, width, missing, range);
  };
  std::string text = line("Column", "Missing", "Range");
  for (const ColumnFacts& facts : found.columns) {
    const Column& column = model.columns[facts.column];
    text += line(column.name, facts.missing, range_text(column, facts, table.rows()));
  }
  if (table.labels.empty()) return text;
  std::vector<std::string> counts;
  for (size_t a = 0; a < model.actions.size(); ++a) {
    counts.push_back(fmt::format("{} {}", model.actions[a].name,
                                 std::ranges::count(table.labels, static_cast<int8_t>(a))));
  }
  return text + line("label", found.unlabelled, fmt::format("{}", fmt::join(counts, ", ")));
}

}  // namespace

Json inspection_json(const Model& model, const Table& table, const Inspection& found) {
  Json object{
      {"frames", table.rows()},          {"episodes", table.episodes.size()},
      {"groups", table.groups().size()}, {"episode_frames", extent_json(found.episode_frames)},
      {"columns", Json::array()},        {"wild", Json::array()}};
  for (const ColumnFacts& facts : found.columns) {
    const Column& column = model.columns[facts.column];
    Json entry{{"name", column.name},      {"header", column.header}, {"unit", column.unit.text()},
               {"missing", facts.missing}, {"least", facts.least},    {"greatest", facts.greatest}};
    for (size_t code = 0; code < facts.texts.size(); ++code)
      entry["texts"][column.texts[code]] = facts.texts[code];
    object["columns"].push_back(std::move(entry));
  }
  for (const WildValue& wild : found.wild) {
    std::vector<std::string> names{model.columns[wild.column].name};
    if (wild.partner) names.push_back(model.columns[*wild.partner].name);
    object["wild"].push_back({{"columns", names},
                              {"value", wild.value},
                              {"rows", wild.rows},
                              {"place", table.place(wild.frame)}});
  }
  if (!table.labels.empty()) object["unlabelled"] = found.unlabelled;
  if (!model.clock) return object;
  object["steps"] = extent_json(found.steps);
  object["steps"]["repeated"] = table.repeated_times;
  object["gaps"] = {{"over", table.pace ? table.pace->longest_step() : missing_value},
                    {"short", table.short_gaps},
                    {"long", table.long_gaps},
                    {"filled_frames", table.frames() - table.rows()}};
  return object;
}

std::string inspection_text(const Model& model, const Table& table, const Inspection& found) {
  std::string text = "\n" + columns_text(model, table, found);
  text += fmt::format("\nEpisodes: {}, of {} frames", table.episodes.size(),
                      extent_text(found.episode_frames, 10));
  text += model.group ? fmt::format(", in {} groups\n", table.groups().size()) : "\n";
  if (!std::isnan(found.steps.median)) {
    text += fmt::format("Steps: {} [{}]", extent_text(found.steps, 4),
                        model.columns[*model.clock].unit.text());
    text += table.repeated_times > 0
                ? fmt::format("; {} rows repeat a time\n", table.repeated_times)
                : "\n";
  }
  if (table.pace) {
    text += fmt::format("Gaps over {}: ",
                        clock_time(model, table.pace->gap.value_or(1.5 * table.pace->every)));
    text += table.short_gaps + table.long_gaps == 0
                ? "none\n"
                : fmt::format("{} short, filled with {}, and {} long, which end an episode\n",
                              table.short_gaps,
                              counted(static_cast<double>(table.frames() - table.rows()), "frame"),
                              table.long_gaps);
  }
  constexpr size_t listed = 20;
  for (const WildValue& wild : std::span(found.wild).first(std::min(found.wild.size(), listed))) {
    text += fmt::format("Wild: {}; if that is no measurement, add `{}`\n",
                        describe(model, table, wild), declaration(model, wild));
  }
  const size_t wild = found.wild.size();
  return text + fmt::format("{}: {} frames in {}\n",
                            wild == 0 ? "The data fits"
                                      : fmt::format("The data loads, but has {} wild value{}", wild,
                                                    wild == 1 ? "" : "s"),
                            table.rows(),
                            counted(static_cast<double>(table.episodes.size()), "episode"));
}

}  // namespace pilot::jobs
