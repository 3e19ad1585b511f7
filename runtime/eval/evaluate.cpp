#include "runtime/eval/evaluate.hpp"

#include <algorithm>
#include <utility>

#include "lang/ir/arithmetic.hpp"
#include "runtime/eval/memory.hpp"
#include "runtime/eval/parallel.hpp"

namespace pilot {
namespace {

constexpr size_t block = 256;

// The needed nodes as instructions over block-sized slots, which are reused to stay in cache.
struct Plan {
  struct Step {
    Node node;  // its arguments are slots
    NodeId slot = 0;
  };
  std::vector<Step> steps;
  std::vector<std::pair<NodeId, double>> constants;
  std::vector<NodeId> roots;
  NodeId slots = 0;
  bool pointwise = true;
};

// With the parameters' values put in, whatever depends on them alone folds into constants.
Formula bound(const Graph& graph, std::span<const NodeId> roots,
              std::span<const double> parameters) {
  Formula copy;
  std::vector<NodeId> moved(graph.size());
  for (const NodeId id : graph.needed(roots)) {
    Node node = graph[id];
    for (size_t i = 0; i < arity(node.op); ++i) node.args[i] = moved[node.args[i]];
    if (node.op == Op::Param && node.index() >= parameters.size()) {
      throw std::logic_error("a parameter has no value");
    }
    moved[id] =
        node.op == Op::Param ? copy.graph.constant(parameters[node.index()]) : copy.graph.add(node);
  }
  for (const NodeId id : roots) copy.roots.push_back(moved[id]);
  return copy;
}

Plan plan_of(const Formula& formula) {
  const Graph& graph = formula.graph;
  const std::vector<NodeId> order = graph.needed(formula.roots);
  std::vector<NodeId> last_use(graph.size());
  for (const NodeId id : order) {
    for (const NodeId arg : graph[id].arguments()) last_use[arg] = id;
  }
  for (const NodeId id : formula.roots) last_use[id] = graph.size();

  Plan plan;
  std::vector<NodeId> slot(graph.size());
  std::vector<NodeId> spare;
  for (const NodeId id : order) {
    Node node = graph[id];
    if (spare.empty() || node.op == Op::Const) spare.push_back(plan.slots++);
    slot[id] = spare.back();
    spare.pop_back();
    if (node.op == Op::Const) {
      plan.constants.emplace_back(slot[id], node.value);
      last_use[id] = graph.size();
      continue;
    }
    for (size_t i = 0; i < arity(node.op); ++i) {
      const NodeId arg = std::exchange(node.args[i], slot[node.args[i]]);
      if (last_use[arg] != id) continue;
      spare.push_back(slot[arg]);
      last_use[arg] = graph.size();
    }
    plan.pointwise = plan.pointwise && !is_temporal(node.op) && node.op != Op::First;
    plan.steps.push_back({node, slot[id]});
  }
  for (const NodeId id : formula.roots) plan.roots.push_back(slot[id]);
  return plan;
}

class Machine {
 public:
  Machine(const Plan& plan, const View& table)
      : plan_(plan),
        table_(table),
        storage_(plan.slots * block),
        values_(plan.slots),
        roots_(plan.roots.size()) {
    for (const auto& [slot, value] : plan.constants) {
      std::fill_n(&storage_[slot * block], block, value);
      values_[slot] = &storage_[slot * block];
    }
  }

  // The frames of one episode, or any frames if the plan is pointwise.
  void run(size_t piece, size_t begin, size_t end, const BlockSink& sink) {
    memories_.clear();
    for (const Plan::Step& step : plan_.steps) {
      if (is_temporal(step.node.op)) memories_.emplace_back(step.node);
    }
    for (size_t at = begin; at < end; at += block) {
      const size_t lanes = std::min(block, end - at);
      compute(at, lanes, at == begin);
      for (size_t i = 0; i < roots_.size(); ++i) roots_[i] = values_[plan_.roots[i]];
      sink(piece, at, lanes, roots_);
    }
  }

 private:
  void compute(size_t at, size_t lanes, bool starts) {
    auto memory = memories_.begin();
    for (const auto& [node, slot] : plan_.steps) {
      double* out = &storage_[slot * block];
      const auto arg = [&, &n = node](size_t i) {
        return values_[n.args[i < arity(n.op) ? i : 0]];
      };
      if (node.op == Op::Column) {
        if (table_.columns.at(node.index()) == nullptr)
          throw std::logic_error("a column is not loaded");
        values_[slot] = table_.columns[node.index()] + at;
        continue;
      }
      if (node.op == Op::First) {
        std::fill_n(out, lanes, 0);
        out[0] = starts ? 1 : 0;
      } else if (node.op == Op::Dwell) {
        for (size_t i = 0; i < lanes; ++i)
          out[i] = table_.ages == nullptr ? 1 : std::min(table_.ages[at + i], node.value);
      } else if (is_temporal(node.op)) {
        memory->push(arg(0), arg(1), out, lanes);
        ++memory;
      } else {
        apply_lanes(node.op, arg(0), arg(1), arg(2), out, lanes);
      }
      values_[slot] = out;
    }
  }

  const Plan& plan_;
  const View& table_;
  std::vector<double> storage_;
  std::vector<const double*> values_;
  std::vector<const double*> roots_;
  std::vector<Memory> memories_;
};

}  // namespace

View::View(const Table& table) : episodes(table.episodes) {
  for (const Series& column : table.columns)
    columns.push_back(column.empty() ? nullptr : column.data());
}

void apply_lanes(Op op, const double* a, const double* b, const double* c, double* out,
                 size_t lanes) {
  if (b == nullptr) b = a;
  if (c == nullptr) c = a;
  with_arithmetic(op, [=](auto compute) {
    for (size_t i = 0; i < lanes; ++i) out[i] = compute(a[i], b[i], c[i]);
  });
}

size_t piece_count(const View& table) { return table.frames() / frames_per_piece + 1; }

void evaluate_blocks(const Graph& graph, std::span<const NodeId> roots, const View& table,
                     std::span<const double> parameters, const BlockSink& sink) {
  const Plan plan = plan_of(bound(graph, roots, parameters));
  if (plan.pointwise) {
    parallel_for(piece_count(table), [&](size_t piece) {
      const size_t begin = piece * frames_per_piece;
      Machine(plan, table)
          .run(piece, begin, std::min(begin + frames_per_piece, table.frames()), sink);
    });
    return;
  }
  const auto pieces = pieces_of(table.episodes);
  parallel_for(pieces.size(), [&](size_t piece) {
    Machine machine(plan, table);
    for (const Episode& episode : pieces[piece])
      machine.run(piece, episode.begin, episode.end, sink);
  });
}

std::vector<Series> evaluate(const Graph& graph, std::span<const NodeId> roots, const View& table,
                             std::span<const double> parameters) {
  std::vector<Series> columns(roots.size());
  for (Series& column : columns) column.resize(table.frames());
  evaluate_blocks(graph, roots, table, parameters,
                  [&](size_t, size_t begin, size_t frames, auto values) {
                    for (size_t i = 0; i < values.size(); ++i)
                      std::copy_n(values[i], frames, &columns[i][begin]);
                  });
  return columns;
}

}  // namespace pilot
