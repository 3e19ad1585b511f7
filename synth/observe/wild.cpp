#include "synth/observe/wild.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/eval/evaluate.hpp"
#include "synth/features/statistics.hpp"
#include "synth/fit/domain.hpp"
#include "synth/fit/tuning.hpp"
#include "synth/objective/labels.hpp"

namespace pilot {
namespace {

// More than these are an action, however rare.
size_t most_wild(size_t values) { return std::min(3 + values / 5000, values / 20); }

// The outermost value that is not wild. The values run inward from `first`.
template <class Iterator>
double tame_end(const Iterator& first, size_t count) {
  const auto most = static_cast<ptrdiff_t>(most_wild(count));
  const Iterator last = first + static_cast<ptrdiff_t>(count) - 1 - most;
  for (Iterator edge = first + most; edge > first; --edge) {
    const Iterator inner = std::find_if(edge + 10, last, [&](double x) { return x != *edge; });
    const double tail = std::fabs(*inner - *edge);
    const double gap = std::fabs(edge[-1] - *edge);
    if (tail > 0 && gap > fit_tuning.wild_gap * tail && gap > std::fabs(*last - *edge))
      return *edge;
  }
  return *first;
}

Series without_codes(const Column& column, Series values) {
  for (const double code : column.missing_numbers)
    std::ranges::replace(values, code, missing_value);
  return values;
}

std::vector<size_t> wild_frames(const Series& values) {
  const auto [low, high] = tame_range(values);
  std::vector<size_t> frames;
  for (size_t t = 0; t < values.size(); ++t) {
    if (std::isfinite(values[t]) && (values[t] < low || values[t] > high)) frames.push_back(t);
  }
  return frames;
}

// Whether the frame's label stands on these frames alone.
bool has_own_label(const Table& table, std::span<const size_t> frames, size_t frame) {
  const int8_t label = label_at(table, frame);
  return label != unlabelled &&
         std::ranges::count(table.labels, label) ==
             std::ranges::count(frames, label, [&](size_t t) { return table.labels[t]; });
}

// Drops the frames on which some action's law, as it starts, is nearer than the tame values are.
void drop_expected(const Model& sketch, const Table& table, const Output& output,
                   const Series& values, std::vector<size_t>& frames) {
  if (std::ranges::count(output.observations, "categorical", &Observation::family) > 0)
    frames.clear();
  if (frames.empty()) return;
  std::vector<NodeId> means;
  for (const Observation& law : output.observations) means.push_back(law.mean);
  const std::pair tame = tame_range(values);
  for (const Series& mean : evaluate(sketch.graph, means, table, first_guess(sketch, table))) {
    std::erase_if(frames, [&](size_t t) {
      return std::fabs(values[t] - mean[t]) <
             std::fabs(values[t] - std::clamp(values[t], tame.first, tame.second)) / 2;
    });
  }
}

}  // namespace

std::pair<double, double> tame_range(std::span<const double> values) {
  const Series sorted = sorted_finite(values);
  if (sorted.empty()) return {0, 0};
  return {tame_end(sorted.begin(), sorted.size()), tame_end(sorted.rbegin(), sorted.size())};
}

std::vector<Cell> wild_cells(const Model& sketch, const Table& table) {
  std::vector<Cell> cells;
  std::vector<size_t> answered;  // frames with an outlying output
  const auto add = [&](size_t column, const Output* output) {
    if (!sketch.columns[column].texts.empty() || column == sketch.clock) return;
    const Series values = without_codes(sketch.columns[column], table.columns[column]);
    const std::vector<size_t> outlying = wild_frames(values);
    std::vector<size_t> frames = outlying;
    std::erase_if(frames, [&](size_t t) { return has_own_label(table, outlying, t); });
    if (output != nullptr) {
      answered.insert(answered.end(), outlying.begin(), outlying.end());
      drop_expected(sketch, table, *output, values, frames);
    } else {
      // A spike that the output follows is real.
      std::erase_if(frames, [&](size_t t) { return std::ranges::count(answered, t) > 0; });
    }
    for (const size_t t : frames) cells.push_back({column, t});
  };
  for (const Output& output : sketch.outputs) {
    if (output.column && !output.observations.empty()) add(*output.column, &output);
  }
  for (const NodeId id : sketch.graph.needed(sketch.evidence)) {
    const Node& node = sketch.graph[id];
    if (node.op == Op::Column && sketch.columns[node.index()].role == Column::Role::Input)
      add(node.index(), nullptr);
  }
  return cells;
}

std::vector<Cell> stray_cells(const Model& policy, const Table& table) {
  std::vector<Cell> cells;
  for (const Output& output : policy.outputs) {
    const auto has_scale = [](const Observation& law) {
      return law.family == "normal" || law.family == "student_t";
    };
    if (!output.column || !std::ranges::all_of(output.observations, has_scale)) continue;
    Series distances(table.frames(), missing_value);
    for (size_t a = 0; a < output.observations.size(); ++a) {
      const std::vector<NodeId>& given = output.observations[a].arguments;
      const auto law = evaluate(policy.graph, std::array{output.value, given[0], given[1]}, table);
      for (size_t t = 0; t < distances.size(); ++t) {
        if (label_at(table, t) == unlabelled || label_at(table, t) == static_cast<int8_t>(a))
          distances[t] = std::fmin(distances[t], std::fabs(law[0][t] - law[1][t]) / law[2][t]);
      }
    }
    const std::vector<size_t> frames = wild_frames(distances);
    const Series& values = table.columns[*output.column];
    for (const size_t t : frames) {
      // A law that reads the past is misled where there is none, and after a wild cell.
      const bool misled = t == table.episode_of(t).begin || std::ranges::count(frames, t - 1) > 0;
      if (!misled && std::ranges::count(values, values[t]) <= std::ssize(frames))
        cells.push_back({*output.column, t});
    }
  }
  return cells;
}

Program without_cells(const Model& sketch, const Table& table, std::span<const Cell> cells,
                      std::vector<std::string>& notes) {
  if (cells.empty()) return sketch.program;
  std::map<std::pair<size_t, double>, std::vector<std::string>> places;
  for (const auto [column, frame] : cells)
    places[{column, table.columns[column][frame]}].push_back(table.place(frame));
  std::vector<Statement> statements = sketch.program.statements;
  for (const auto& [cell, rows] : places) {
    const std::string& name = sketch.columns[cell.first].name;
    const auto declaration = std::ranges::find_if(statements, [&](const Statement& s) {
      return (s.keyword == Keyword::Input || s.keyword == Keyword::Output) &&
             s.head.name.text == name;
    });
    const bool own = declaration != statements.end();
    if (own) declaration->head.missing.push_back(number_expr(cell.second));
    notes.push_back(fmt::format("`{}` is {} at {}, which is far out of line; {}", name, cell.second,
                                fmt::join(rows, ", "),
                                own ? "the policy takes that value as missing"
                                    : "if it is wrong, empty it, or it will bend the fit"));
  }
  std::string text;
  for (size_t i = 0; i < statements.size(); ++i) {
    const Statement& given = sketch.program.statements[i];
    text += (statements[i] == given ? std::string(given.span.text()) : print(statements[i])) + "\n";
  }
  return parse_revision(sketch.program, text);
}

}  // namespace pilot
