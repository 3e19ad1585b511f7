#include "runtime/eval/machine.hpp"

#include <algorithm>
#include <stdexcept>

#include "runtime/eval/vectors.hpp"

namespace pilot {
namespace {

// Those whose last digit could carry a value across a step.
std::vector<bool> decisive_nodes(const Graph& graph, std::span<const NodeId> order) {
  std::vector<NodeId> steps;
  std::ranges::copy_if(order, std::back_inserter(steps), [&](NodeId id) {
    const Op op = graph[id].op;
    return op == Op::Floor || op == Op::Round || (op >= Op::Less && op <= Op::NotEqual);
  });
  std::vector<bool> decisive(graph.size());
  for (const NodeId id : graph.needed(steps)) decisive[id] = true;
  return decisive;
}

auto quick_form(Op op) {
  return op == Op::Exp       ? quick_exp
         : op == Op::Expm1   ? quick_expm1
         : op == Op::Sigmoid ? quick_sigmoid
                             : nullptr;
}

}  // namespace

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

Schedule::Schedule(const Formula& formula, bool quick) {
  const Graph& graph = formula.graph;
  const std::vector<NodeId> order = graph.needed(formula.roots);
  std::vector<NodeId> last_use(graph.size());
  for (const NodeId id : order) {
    for (const NodeId arg : graph[id].arguments()) last_use[arg] = id;
  }
  for (const NodeId id : formula.roots) last_use[id] = graph.size();

  const std::vector<bool> decisive = decisive_nodes(graph, order);
  std::vector<NodeId> slot(graph.size());
  std::vector<NodeId> spare;
  for (const NodeId id : order) {
    Node node = graph[id];
    if (spare.empty() || node.op == Op::Const) spare.push_back(slots++);
    slot[id] = spare.back();
    spare.pop_back();
    if (node.op == Op::Const) {
      constants.emplace_back(slot[id], node.value);
      last_use[id] = graph.size();
      continue;
    }
    for (size_t i = 0; i < arity(node.op); ++i) {
      const NodeId arg = std::exchange(node.args[i], slot[node.args[i]]);
      if (last_use[arg] != id) continue;
      spare.push_back(slot[arg]);
      last_use[arg] = graph.size();
    }
    pointwise = pointwise && !is_temporal(node.op) && node.op != Op::First;
    steps.push_back({node, slot[id], quick && !decisive[id] ? quick_form(node.op) : nullptr});
  }
  for (const NodeId id : formula.roots) roots.push_back(slot[id]);
}

Machine::Machine(const Schedule& schedule, const View& table)
    : schedule_(schedule),
      table_(table),
      storage_(schedule.slots),
      values_(schedule.slots),
      roots_(schedule.roots.size()) {
  for (const auto& [slot, value] : schedule.constants) {
    storage_[slot].lanes.fill(value);
    values_[slot] = storage_[slot].lanes.data();
  }
}

std::span<const double* const> Machine::compute(size_t at, size_t lanes, bool starts) {
  if (starts && !schedule_.pointwise) {
    memories_.clear();
    for (const Schedule::Step& step : schedule_.steps) {
      if (is_temporal(step.node.op)) memories_.emplace_back(step.node);
    }
  }
  auto memory = memories_.begin();
  for (const auto& [node, slot, quick] : schedule_.steps) {
    double* out = storage_[slot].lanes.data();
    const auto arg = [&, &n = node](size_t i) { return values_[n.args[i < arity(n.op) ? i : 0]]; };
    if (node.op == Op::Column) {
      if (table_.columns.at(node.index()) == nullptr)
        throw std::logic_error("a column is not loaded");
      values_[slot] = table_.columns[node.index()] + at;
      continue;
    }
    if (quick != nullptr) {
      quick(arg(0), out, lanes);
    } else if (node.op == Op::First) {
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
  for (size_t i = 0; i < roots_.size(); ++i) roots_[i] = values_[schedule_.roots[i]];
  return roots_;
}

}  // namespace pilot
