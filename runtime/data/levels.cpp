#include "runtime/data/levels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "runtime/data/csv/text.hpp"

namespace pilot {
namespace {

// "`a`, `b` and others".
std::string listed(std::span<const std::string> texts) {
  std::vector<std::string> shown;
  for (const std::string& text : texts.first(std::min(texts.size(), csv::strangers_kept - 1)))
    shown.push_back(csv::shown(text));
  return fmt::format("{}{}", fmt::join(shown, ", "),
                     shown.size() < texts.size() ? " and others" : "");
}

void keep(std::vector<std::string>& strangers, const std::string& text) {
  if (strangers.size() < csv::strangers_kept && std::ranges::count(strangers, text) == 0)
    strangers.push_back(text);
}

}  // namespace

LevelWatch::LevelWatch(const Model& model) : model_(model), categories_(model.columns.size()) {
  // A search may compare any text that the sketch names.
  for (size_t i = 0; i < categories_.size(); ++i) {
    const Column& column = model.columns[i];
    const bool searched = !model.sites.empty() && column.role == Column::Role::Input &&
                          column.read && !column.spare && !column.has_levels;
    categories_[i].awaited.assign(column.texts.size(), searched);
  }
  const Graph& graph = model.graph;
  std::vector<NodeId> roots = model.evidence;
  for (const Rule& rule : model.rules) roots.push_back(rule.fires.p);
  for (const NodeId id : graph.needed(roots)) {
    if (graph[id].op != Op::Equal && graph[id].op != Op::NotEqual) continue;
    for (size_t side = 0; side < 2; ++side) {
      const double code = graph.constant_value(graph[id].args[side]).value_or(-1);
      Node other = graph[graph[id].args[1 - side]];
      while (other.op == Op::Lag) other = graph[other.args[0]];
      if (other.op != Op::Column) continue;
      std::vector<bool>& awaited = categories_[other.index()].awaited;
      if (code >= 0 && code < static_cast<double>(awaited.size()))
        awaited[static_cast<size_t>(code)] = true;
    }
  }
}

void LevelWatch::add(const csv::Frames::Stranger& stranger, const std::string& place) {
  const Column& column = model_.columns[stranger.column];
  Category& category = categories_[stranger.column];
  if (category.strangers.empty()) category.place = place + ": ";
  keep(category.strangers, stranger.text);
  if (!stranger.alike || !category.misspelt.empty()) return;
  category.misspelt =
      fmt::format("{}: {} in column {} does not equal {}, as letter case counts in text", place,
                  csv::shown(stranger.text), csv::shown(column.header),
                  csv::shown(column.texts[*stranger.alike]));
}

void LevelWatch::see(const Table& rows, const Warn& warn) {
  for (size_t i = 0; i < categories_.size(); ++i) {
    const Column& column = model_.columns[i];
    Category& category = categories_[i];
    if (column.spare || (column.texts.empty() && column.codes.empty())) continue;
    std::unordered_set<double> known(column.codes.begin(), column.codes.end());
    known.insert(column.missing_numbers.begin(), column.missing_numbers.end());
    for (const double value : rows.columns[i]) {
      if (!column.texts.empty()) {
        if (value >= 0) category.awaited[static_cast<size_t>(value)] = false;
      } else if (category.strangers.size() < csv::strangers_kept && !std::isnan(value) &&
                 known.insert(value).second) {
        keep(category.strangers, fmt::format("{}", value));
      }
    }
    if (category.warned) continue;
    category.warned =
        !category.misspelt.empty() || (column.has_levels && !category.strangers.empty());
    if (!category.warned) continue;
    warn(!category.misspelt.empty()
             ? category.misspelt
             : fmt::format("{}column {} holds {}, which the program has never seen: `levels` does "
                           "not list it, so it equals none of them",
                           category.place, csv::shown(column.header), listed(category.strangers)));
  }
}

void LevelWatch::finish(const Warn& warn) const {
  for (size_t i = 0; i < categories_.size(); ++i) {
    const Column& column = model_.columns[i];
    const Category& category = categories_[i];
    std::vector<std::string> absent;
    for (size_t code = 0; code < category.awaited.size(); ++code) {
      if (category.awaited[code]) absent.push_back(column.texts[code]);
    }
    if (absent.empty()) continue;
    warn(fmt::format(
        "{} never occur{} in column {}, though the program compares it with {}{}", listed(absent),
        absent.size() == 1 ? "s" : "", csv::shown(column.header),
        absent.size() == 1 ? "that" : "those",
        category.strangers.empty() ? "" : "; it does hold " + listed(category.strangers)));
  }
}

}  // namespace pilot
