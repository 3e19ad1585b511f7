// Runs a graph in double precision, a block of lanes at a time.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "lang/ir/graph.hpp"
#include "runtime/data/table.hpp"

namespace pilot {

// One pointwise primitive over `lanes` values. An argument that it does not take may be null.
void apply_lanes(Op op, const double* a, const double* b, const double* c, double* out,
                 size_t lanes);

// Columns that live elsewhere, by the index of Op::Column.
struct View {
  View(const Table& table);
  View(std::vector<const double*> all, std::span<const Episode> stretches)
      : columns(std::move(all)), episodes(stretches) {}

  size_t frames() const { return episodes.empty() ? 0 : episodes.back().end; }

  std::vector<const double*> columns;
  std::span<const Episode> episodes;
  const double* ages = nullptr;  // by frame, for Op::Dwell; with none, every age is 1
};

// Takes the roots' values on the frames from `begin` to `begin + frames`. Blocks come from several
// threads. `piece` counts up to piece_count(); one piece's blocks come in order, from one thread.
using BlockSink = std::function<void(size_t piece, size_t begin, size_t frames,
                                     std::span<const double* const> roots)>;

// An upper bound on the pieces of work that a table is cut into, whatever the number of threads.
size_t piece_count(const View& table);

void evaluate_blocks(const Graph& graph, std::span<const NodeId> roots, const View& table,
                     std::span<const double> parameters, const BlockSink& sink);

// Each root's value on every frame.
std::vector<Series> evaluate(const Graph& graph, std::span<const NodeId> roots, const View& table,
                             std::span<const double> parameters = {});

}  // namespace pilot
