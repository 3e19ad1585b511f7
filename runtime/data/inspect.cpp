#include "runtime/data/inspect.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/eval/evaluate.hpp"
#include "runtime/eval/parallel.hpp"

namespace pilot {
namespace {

// How many times further than all the rest a value must be, or a jump than the usual change.
constexpr double far = 10;

// The column, missing wherever the program makes it so.
Series cleaned(const Model& model, const Table& table, size_t index) {
  Series values = table.columns[index];
  const auto output = std::ranges::find(model.outputs, index, &Output::column);
  const NamedValue* named = index == model.clock ? nullptr : model.find(model.columns[index].name);
  if (output == model.outputs.end() && named == nullptr) return values;
  const std::array root{output != model.outputs.end() ? output->value : named->node};
  for (const NodeId id : model.graph.needed(root)) {
    const Node& node = model.graph[id];
    if (node.op == Op::Param || (node.op == Op::Column && table.columns[node.index()].empty()))
      return values;
  }
  const Series seen = std::move(evaluate(model.graph, root, table)[0]);
  for (size_t t = 0; t < values.size(); ++t) values[t] = std::isnan(seen[t]) ? seen[t] : values[t];
  return values;
}

Extent extent_of(Series values) {
  std::erase_if(values, [](double x) { return std::isnan(x); });
  if (values.empty()) return {};
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return {std::ranges::min(values), *middle, std::ranges::max(values)};
}

// Sorted: a sample of the finite values, and all that lie beyond it. Each counts once, so that a
// stuck code is as rare as a single slip.
Series distinct_values(const Series& values) {
  Series some;
  for (size_t t = 0; t < values.size(); t += values.size() / 20'000 + 1) {
    if (std::isfinite(values[t])) some.push_back(values[t]);
  }
  const Extent sampled = extent_of(some);
  for (const double x : values) {
    const bool beyond = std::isfinite(x) && !(x >= sampled.least && x <= sampled.greatest);
    if (beyond && (some.empty() || some.back() != x)) some.push_back(x);
  }
  std::ranges::sort(some);
  some.erase(std::ranges::unique(some).begin(), some.end());
  return some;
}

void add_far_values(size_t column, const Series& values, std::vector<WildValue>& wild) {
  Series distances = distinct_values(values);
  const size_t count = distances.size();
  if (count < 3) return;
  const double middle = distances[(count - 1) / 2];
  for (double& x : distances) x = std::fabs(x - middle);
  std::ranges::sort(distances);
  // A few values say little about their range, so there the leap must be the greater.
  const double leap = count < 10 ? far * far : far;
  size_t first = std::max<size_t>(count - std::max<size_t>(2, count / 100), 2);
  while (first < count && distances[first] <= leap * distances[first - 1]) ++first;
  if (first == count) return;
  std::map<double, size_t> places;
  for (size_t t = 0; t < values.size(); ++t) {
    if (!std::isfinite(values[t]) || std::fabs(values[t] - middle) < distances[first]) continue;
    const auto [place, fresh] = places.try_emplace(values[t], wild.size());
    if (fresh) wild.push_back({.column = column, .value = values[t], .frame = t});
    ++wild[place->second].rows;
  }
}

// The frames on which the column is 0, if it gets there and back by jumps and moves otherwise. A
// thing that comes to rest at 0 does so by ordinary steps.
std::vector<size_t> jumped_zeros(const Table& table, const Series& values) {
  std::vector<size_t> zeros;
  Series jumps;
  Series changes;
  for (const Episode& episode : table.episodes) {
    for (size_t t = episode.begin; t < episode.end; ++t) {
      if (values[t] == 0) zeros.push_back(t);
      if (t == episode.begin || (values[t] == 0 && values[t - 1] == 0)) continue;
      (values[t] == 0 || values[t - 1] == 0 ? jumps : changes)
          .push_back(std::fabs(values[t] - values[t - 1]));
    }
  }
  const double usual = extent_of(std::move(changes)).median;
  if (!(usual > 0 && extent_of(std::move(jumps)).median > far * usual)) zeros.clear();
  return zeros;
}

}  // namespace

std::vector<WildValue> wild_values(const Model& model, const Table& table,
                                   std::span<const size_t> columns) {
  std::vector<std::vector<WildValue>> own(columns.size());
  std::vector<std::vector<size_t>> zeros(columns.size());
  parallel_for(columns.size(), [&](size_t i) {
    const Series values = cleaned(model, table, columns[i]);
    add_far_values(columns[i], values, own[i]);
    zeros[i] = jumped_zeros(table, values);
  });
  std::vector<WildValue> wild;
  for (size_t i = 0; i < columns.size(); ++i) {
    for (size_t k = i + 1; k < columns.size() && !zeros[i].empty(); ++k) {
      std::vector<size_t> both;
      std::ranges::set_intersection(zeros[i], zeros[k], std::back_inserter(both));
      if (10 * both.size() < 9 * std::max(zeros[i].size(), zeros[k].size())) continue;
      wild.push_back({columns[i], columns[k], 0, both[0], both.size()});
      for (const size_t paired : {i, k}) {
        std::erase_if(own[paired], [](const WildValue& one) { return one.value == 0; });
        zeros[paired].clear();
      }
    }
    wild.insert(wild.end(), own[i].begin(), own[i].end());
  }
  return wild;
}

Inspection inspect(const Model& model, const Table& table) {
  Inspection result;
  std::vector<size_t> measured;
  for (size_t i = 0; i < model.columns.size(); ++i) {
    const Column& column = model.columns[i];
    if (table.columns[i].empty()) continue;
    ColumnFacts& facts = result.columns.emplace_back(ColumnFacts{i});
    facts.texts.resize(column.texts.size());
    const Series values = cleaned(model, table, i);
    for (size_t t = 0; t < values.size(); ++t) {
      if (std::isnan(values[t])) {
        facts.missing += table.is_row(t) ? 1 : 0;
      } else if (column.texts.empty()) {
        facts.least = std::fmin(facts.least, values[t]);
        facts.greatest = std::fmax(facts.greatest, values[t]);
      } else if (values[t] >= 0) {
        ++facts.texts[static_cast<size_t>(values[t])];
      }
    }
    if (column.texts.empty() && !column.has_levels && i != model.clock) measured.push_back(i);
  }
  for (size_t t = 0; t < table.labels.size(); ++t)
    result.unlabelled += table.is_row(t) && table.labels[t] == unlabelled ? 1 : 0;
  Series lengths;
  Series steps;
  for (const Episode& episode : table.episodes) {
    lengths.push_back(static_cast<double>(episode.frames()));
    for (size_t t = episode.begin + 1; t < episode.end && model.clock; ++t) {
      const Series& clock = table.columns[*model.clock];
      if (table.is_row(t) && table.is_row(t - 1)) steps.push_back(clock[t] - clock[t - 1]);
    }
  }
  result.episode_frames = extent_of(std::move(lengths));
  result.steps = extent_of(std::move(steps));
  result.wild = wild_values(model, table, measured);
  return result;
}

std::string describe(const Model& model, const Table& table, const WildValue& wild) {
  const Column& column = model.columns[wild.column];
  const std::string unit = column.unit.text().empty() ? "" : " [" + column.unit.text() + "]";
  const std::string what = wild.partner
                               ? fmt::format("`{}` and `{}` both jump to 0", column.name,
                                             model.columns[*wild.partner].name)
                               : fmt::format("`{}` is {}{}", column.name, wild.value, unit);
  const std::string rows = wild.rows == 1 ? "" : fmt::format(" in {} rows, first", wild.rows);
  return fmt::format("{}{} at {}", what, rows, table.place(wild.frame));
}

std::string declaration(const Model& model, const WildValue& wild) {
  const std::string& name = model.columns[wild.column].name;
  // An object's field takes only the clause.
  if (!wild.partner || name.find('.') != std::string::npos)
    return fmt::format("missing {}", wild.value);
  return fmt::format("missing {0}, {1} when {0} == 0 and {1} == 0", name,
                     model.columns[*wild.partner].name);
}

}  // namespace pilot
