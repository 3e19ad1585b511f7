#include "api/verify/probes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "runtime/eval/evaluate.hpp"
#include "runtime/eval/parallel.hpp"

namespace pilot {
namespace {

// Sets one column to a value on some frames of a stretch.
struct Edit {
  size_t stretch = 0;
  size_t column = 0;
  size_t begin = 0;
  size_t end = 0;
  double value = 0;

  void apply(Table& table) const {
    Series& cells = table.columns[column];
    std::fill(cells.data() + begin, cells.data() + end, value);
  }
};

// Numbers the doubles in order, so that neighbours differ by one.
uint64_t rank(double x) {
  const auto bits = std::bit_cast<uint64_t>(x);
  return std::signbit(x) ? ~bits : bits | uint64_t{1} << 63U;
}

double ranked(uint64_t place) {
  return std::bit_cast<double>(place >> 63U != 0 ? place ^ uint64_t{1} << 63U : ~place);
}

// A few stretches from all over the data, long enough for the lags to have values.
std::vector<Table> sample_stretches(const Model& model, const Table& data) {
  constexpr size_t count = 8;
  constexpr size_t longest = 1024;
  std::vector<size_t> reach(model.graph.size());
  size_t length = 3;
  for (NodeId id = 0; id < model.graph.size(); ++id) {
    const Node& node = model.graph[id];
    for (const NodeId argument : node.arguments()) reach[id] = std::max(reach[id], reach[argument]);
    if (node.op == Op::Lag) reach[id] += node.index();
    length = std::clamp(reach[id] + 3, length, longest);
  }
  std::vector<Table> stretches;
  for (size_t i = 0; i < count; ++i) {
    const size_t frame = data.frames() * (2 * i + 1) / (2 * count);
    Episode stretch = data.episode_of(frame);
    stretch.end = std::min(stretch.end, std::max(frame + 1, stretch.begin + length));
    stretch.begin = stretch.end - std::min(length, stretch.frames());
    stretches.push_back(data.subset(std::array{stretch}));
  }
  return stretches;
}

// All that the belief is made from.
std::vector<NodeId> deciding_nodes(const Model& model) {
  std::vector<NodeId> roots = model.evidence;
  for (const Rule& rule : model.rules) roots.push_back(rule.fires.p);
  return model.graph.needed(roots);
}

// The two sides of each comparison, and whether it stands in a rule.
using Thresholds = std::map<std::pair<NodeId, NodeId>, bool>;

Thresholds find_thresholds(const Model& model) {
  const Graph& graph = model.graph;
  const std::vector<bool> varies = graph.depends_on(Op::Column);
  Thresholds thresholds;
  const std::vector<NodeId> needed = deciding_nodes(model);
  const auto add = [&](NodeId a, NodeId b, bool in_rule) {
    const auto computed = [&](NodeId id) {
      return !varies[id] || std::ranges::binary_search(needed, id);
    };
    if ((varies[a] || varies[b]) && computed(a) && computed(b))
      thresholds[std::minmax(a, b)] |= in_rule;
  };
  for (const Rule& rule : model.rules) {
    for (const Comparison& comparison : rule.comparisons)
      add(comparison.left, comparison.right, true);
  }
  for (const NodeId id : needed) {
    const auto [op, args, value] = graph[id];
    if (op < Op::Less || op > Op::NotEqual) continue;
    const double constant =
        graph.constant_value(args[0]).value_or(graph.constant_value(args[1]).value_or(infinity));
    if (std::isfinite(constant)) add(args[0], args[1], false);
  }
  return thresholds;
}

// Looks for the cell values at which a comparison changes sides on a stretch's last frame.
class Crossing {
 public:
  Crossing(const Formula& sides, Table stretch, Edit edit)
      : sides_(sides), table_(std::move(stretch)), edit_(edit) {}

  void add_edits(std::vector<Edit>& edits) {
    const Series cells = table_.columns[edit_.column];
    std::vector<std::pair<double, int>> tried;
    for (const double value : {cells.back(), cells.front(), 0.0, 1.0, -1.0, 1e30, -1e30}) {
      const auto side = std::isfinite(value) ? side_at(value) : std::nullopt;
      if (side) tried.emplace_back(value, *side);
    }
    if (tried.empty()) return;
    const auto [under, over] = std::ranges::minmax(tried, {}, &std::pair<double, int>::second);
    // A tie can hold over a range of values, and `<` and `<=` change at its two ends.
    for (int level = under.second; level < over.second; ++level) {
      const uint64_t place = bisect(rank(under.first), rank(over.first), level);
      for (uint64_t near = place - 1; near <= place + 2; ++near) {
        edits.push_back(edit_);
        edits.back().value = ranked(near);
      }
    }
  }

 private:
  // The sign of left - right; none if a side is missing.
  std::optional<int> side_at(double value) {
    edit_.value = value;
    edit_.apply(table_);
    const std::vector<Series> values = evaluate(sides_.graph, sides_.roots, table_);
    const double left = values[0].back();
    const double right = values[1].back();
    if (std::isunordered(left, right)) return std::nullopt;
    return left < right ? -1 : left > right ? 1 : 0;
  }

  // The lower of two neighbours, of which one has a side above the level and the other has not.
  uint64_t bisect(uint64_t under, uint64_t over, int level) {
    while (std::max(under, over) - std::min(under, over) > 1) {
      const uint64_t middle = std::midpoint(under, over);
      (side_at(ranked(middle)).value_or(level) > level ? over : under) = middle;
    }
    return std::min(under, over);
  }

  const Formula& sides_;
  Table table_;
  Edit edit_;
};

std::vector<Edit> threshold_edits(const Formula& sides, const std::vector<Table>& stretches) {
  constexpr size_t enough = 12;
  std::vector<Edit> edits;
  for (size_t s = 0; s < stretches.size(); ++s) {
    const size_t last = stretches[s].frames() - 1;
    // The present value, the past ones, or both, as a window needs.
    for (const auto& [begin, end] : {std::pair{last, last + 1}, {0, last}, {0, last + 1}}) {
      for (NodeId id = 0; id < sides.graph.size() && edits.size() < enough; ++id) {
        if (sides.graph[id].op != Op::Column) continue;
        Crossing(sides, stretches[s], {s, sides.graph[id].index(), begin, end}).add_edits(edits);
      }
    }
  }
  return edits;
}

// On one frame, from which the policy must recover, and on all.
void add_extreme_edits(const Model& model, const std::vector<Table>& stretches,
                       std::vector<Edit>& edits) {
  for (const NodeId id : deciding_nodes(model)) {
    if (model.graph[id].op != Op::Column) continue;
    const size_t column = model.graph[id].index();
    std::vector<double> values = model.columns[column].missing_numbers;
    values.insert(values.end(), {missing_value, infinity, -infinity, 0.0});
    const size_t s = column % stretches.size();
    const size_t frames = stretches[s].frames();
    for (const double value : values) {
      edits.push_back({s, column, frames / 2, frames / 2 + 1, value});
      edits.push_back({s, column, 0, frames, value});
    }
  }
}

void append(Table& all, const Table& stretch, std::string name) {
  const size_t begin = all.frames();
  all.episodes.push_back({std::move(name), "<probe>", begin, begin + stretch.frames()});
  all.columns.resize(stretch.columns.size());
  for (size_t i = 0; i < stretch.columns.size(); ++i) {
    all.columns[i].insert(all.columns[i].end(), stretch.columns[i].begin(),
                          stretch.columns[i].end());
  }
}

}  // namespace

Probes make_probes(const Model& model, const Table& data) {
  const std::vector<Table> stretches = sample_stretches(model, data);
  const Thresholds found = find_thresholds(model);
  const std::vector<Thresholds::value_type> thresholds(found.begin(), found.end());
  std::vector<std::vector<Edit>> near(thresholds.size());
  parallel_for(thresholds.size(), [&](size_t i) {
    const auto [left, right] = thresholds[i].first;
    near[i] = threshold_edits(slice(model.graph, std::array{left, right}), stretches);
  });

  Probes probes;
  std::vector<Edit> edits;
  for (size_t i = 0; i < thresholds.size(); ++i) {
    const bool in_rule = thresholds[i].second;
    probes.comparisons += in_rule ? 1 : 0;
    probes.comparisons_reached += in_rule && !near[i].empty() ? 1 : 0;
    edits.insert(edits.end(), near[i].begin(), near[i].end());
  }
  add_extreme_edits(model, stretches, edits);
  for (const Edit& edit : edits) {
    Table stretch = stretches[edit.stretch];
    edit.apply(stretch);
    append(probes.table, stretch,
           fmt::format("{} = {} near {}", model.columns[edit.column].name, edit.value,
                       stretch.place(edit.begin)));
  }
  Table blank = stretches[0];
  for (Series& cells : blank.columns) std::ranges::fill(cells, missing_value);
  append(probes.table, blank, "every column missing");
  return probes;
}

}  // namespace pilot
