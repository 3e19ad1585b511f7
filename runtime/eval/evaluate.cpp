#include "runtime/eval/evaluate.hpp"

#include <algorithm>

#include "lang/ir/arithmetic.hpp"
#include "runtime/data/pages.hpp"
#include "runtime/eval/machine.hpp"
#include "runtime/eval/parallel.hpp"
#include "runtime/eval/vectors.hpp"

namespace pilot {
namespace {

// The frames of one episode, or any frames if the machine's formula is pointwise.
void run(Machine& machine, size_t piece, size_t begin, size_t end, const BlockSink& sink) {
  for (size_t at = begin; at < end; at += Machine::block) {
    const size_t lanes = std::min(Machine::block, end - at);
    sink(piece, at, lanes, machine.compute(at, lanes, at == begin));
  }
}

}  // namespace

View::View(const Table& table) : episodes(table.episodes) {
  for (const Series& column : table.columns)
    columns.push_back(column.empty() ? nullptr : column.data());
}

FOR_EACH_WIDTH void apply_lanes(Op op, const double* a, const double* b, const double* c,
                                double* out, size_t lanes) {
  if (b == nullptr) b = a;
  if (c == nullptr) c = a;
  with_arithmetic(op, [=](auto compute) {
    for (size_t i = 0; i < lanes; ++i) out[i] = compute(a[i], b[i], c[i]);
  });
}

size_t piece_count(const View& table) { return table.frames() / frames_per_piece + 1; }

void evaluate_blocks(const Graph& graph, std::span<const NodeId> roots, const View& table,
                     std::span<const double> parameters, const BlockSink& sink) {
  const Schedule schedule(bound(graph, roots, parameters));
  if (schedule.pointwise) {
    parallel_for(piece_count(table), [&](size_t piece) {
      const size_t begin = piece * frames_per_piece;
      Machine machine(schedule, table);
      run(machine, piece, begin, std::min(begin + frames_per_piece, table.frames()), sink);
    });
    return;
  }
  const auto pieces = pieces_of(table.episodes);
  parallel_for(pieces.size(), [&](size_t piece) {
    Machine machine(schedule, table);
    for (const Episode& episode : pieces[piece])
      run(machine, piece, episode.begin, episode.end, sink);
  });
}

std::vector<Series> evaluate(const Graph& graph, std::span<const NodeId> roots, const View& table,
                             std::span<const double> parameters) {
  std::vector<Series> columns(roots.size());
  for (Series& column : columns) resize_column(column, table.frames());
  evaluate_blocks(graph, roots, table, parameters,
                  [&](size_t, size_t begin, size_t frames, auto values) {
                    for (size_t i = 0; i < values.size(); ++i)
                      std::copy_n(values[i], frames, &columns[i][begin]);
                  });
  return columns;
}

}  // namespace pilot
