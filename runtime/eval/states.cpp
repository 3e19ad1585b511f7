#include "runtime/eval/states.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/eval/vectors.hpp"

namespace pilot {
namespace {

constexpr size_t block = Machine::block;

// What a node varies with, as bits.
enum Varies : uint8_t { WithFrame = 1, WithAge = 2, WithBoth = 3 };

// Lanes of one row whose ages follow one another.
struct Run {
  uint32_t row = 0;  // among those that have states
  uint32_t age = 0;
  uint32_t count = 0;
};

// Columns of one block each, for a machine to read.
struct Buffers {
  explicit Buffers(size_t count) : storage(count * block), view(std::vector<const double*>(), {}) {
    for (size_t i = 0; i < count; ++i) view.columns.push_back(at(i));
  }
  double* at(size_t column) { return &storage[column * block]; }

  Series storage;
  View view;
};

FOR_EACH_WIDTH void spread(std::span<const Run> runs, std::span<const Series> by_frame,
                           std::span<const Series> by_age, Buffers& buffers) {
  size_t column = 0;
  for (const Series& values : by_frame) {
    double* out = buffers.at(column++);
    for (const Run& run : runs) out = std::fill_n(out, run.count, double{values[run.row]});
  }
  for (const Series& values : by_age) {
    double* out = buffers.at(column++);
    for (const Run& run : runs) {
      for (size_t i = 0; i < run.count; ++i) *out++ = values[run.age - 1 + i];
    }
  }
}

}  // namespace

StateFormula::StateFormula(const Graph& graph, std::span<const NodeId> roots,
                           std::span<const double> parameters, size_t frame_columns,
                           size_t oldest) {
  const Formula whole = bound(graph, roots, parameters);
  const std::vector<NodeId> order = whole.graph.needed(whole.roots);
  std::vector<uint8_t> varies(whole.graph.size());
  std::vector<bool> read_by_state(whole.graph.size());
  std::vector<NodeId> frame_leaves;
  std::vector<NodeId> lane_leaves;
  for (const NodeId id : whole.roots) read_by_state[id] = true;
  for (const NodeId id : order) {
    const Node& node = whole.graph[id];
    if (node.op == Op::Dwell) varies[id] = WithAge;
    if (node.op == Op::Column) {
      const bool by_frame = node.index() < frame_columns;
      varies[id] = by_frame ? WithFrame : WithBoth;
      (by_frame ? frame_leaves : lane_leaves).push_back(id);
      (by_frame ? frame_inputs_ : lane_inputs_).push_back(node.index());
    }
    for (const NodeId arg : node.arguments()) varies[id] |= varies[arg];
    if (varies[id] != WithBoth) continue;
    for (const NodeId arg : node.arguments()) read_by_state[arg] = true;
  }
  const auto handed_over = [&](Varies kind) {
    std::vector<NodeId> nodes;
    std::ranges::copy_if(order, std::back_inserter(nodes),
                         [&](NodeId id) { return varies[id] == kind && read_by_state[id]; });
    return nodes;
  };

  std::vector<NodeId> cut = handed_over(WithFrame);
  by_frame_ = Schedule(slice(whole.graph, cut, frame_leaves));

  const std::vector<NodeId> aged = handed_over(WithAge);
  Series ages(oldest);
  std::iota(ages.begin(), ages.end(), 1);
  const Episode all{.end = oldest};
  View view(std::vector<const double*>(), {&all, 1});
  view.ages = ages.data();
  if (!aged.empty()) by_age_ = pilot::evaluate(whole.graph, aged, view);

  cut.insert(cut.end(), aged.begin(), aged.end());
  cut.insert(cut.end(), lane_leaves.begin(), lane_leaves.end());
  by_state_ = Schedule(slice(whole.graph, whole.roots, cut), true);
}

std::vector<Series> StateFormula::on_frames(std::span<const uint32_t> frames,
                                            std::span<const double* const> columns) const {
  std::vector<Series> results(by_frame_.roots.size());
  for (Series& result : results) result.reserve(frames.size());
  Buffers inputs(frame_inputs_.size());
  Machine machine(by_frame_, inputs.view);
  for (size_t at = 0; at < frames.size(); at += block) {
    const size_t count = std::min(block, frames.size() - at);
    for (size_t k = 0; k < frame_inputs_.size(); ++k) {
      std::ranges::transform(
          frames.subspan(at, count), inputs.at(k),
          [column = columns[frame_inputs_[k]]](uint32_t t) { return column[t]; });
    }
    const auto values = machine.compute(0, count);
    for (size_t k = 0; k < results.size(); ++k)
      results[k].insert(results[k].end(), values[k], values[k] + count);
  }
  return results;
}

void StateFormula::evaluate(const AgeRows& rows, std::span<const uint32_t> frames,
                            std::span<const double* const> columns, const Sink& sink) const {
  std::vector<uint32_t> live_frames;
  std::vector<uint32_t> live_ends;
  for (size_t row = 0; row < frames.size(); ++row) {
    if (rows.count(row) == 0) continue;
    live_frames.push_back(frames[row]);
    live_ends.push_back(rows.starts[row + 1]);
  }
  if (live_frames.empty() || by_state_.roots.empty()) return;
  const std::vector<Series> by_frame = on_frames(live_frames, columns);

  const size_t spread_columns = by_frame.size() + by_age_.size();
  Buffers inputs(spread_columns);
  inputs.view.columns.resize(spread_columns + lane_inputs_.size());
  Machine machine(by_state_, inputs.view);
  std::vector<Run> runs;
  std::vector<uint32_t> ends;
  uint32_t row = 0;
  for (uint32_t lane = 0; lane < live_ends.back();) {
    const uint32_t first = lane;
    const uint32_t last = std::min<uint32_t>(first + block, live_ends.back());
    runs.clear();
    ends.clear();
    while (lane < last) {
      const uint32_t end = std::min(live_ends[row], last);
      const auto follows = [&](uint32_t other) {
        return static_cast<uint32_t>(rows.ages[other] - rows.ages[lane]) == other - lane;
      };
      uint32_t next = follows(end - 1) ? end : lane + 1;
      while (next < end && follows(next)) ++next;
      runs.push_back({row, rows.ages[lane], next - lane});
      lane = next;
      if (lane == end) ends.push_back(lane - first);
      if (lane == live_ends[row]) ++row;
    }
    spread(runs, by_frame, by_age_, inputs);
    for (size_t k = 0; k < lane_inputs_.size(); ++k)
      inputs.view.columns[spread_columns + k] = columns[lane_inputs_[k]] + first;
    sink(first, ends, machine.compute(0, last - first));
  }
}

}  // namespace pilot
