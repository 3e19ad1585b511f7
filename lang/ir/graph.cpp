#include "lang/ir/graph.hpp"

#include <algorithm>
#include <bit>

#include "lang/ir/arithmetic.hpp"

namespace pilot {

size_t arity(Op op) {
  if (op < Op::Output) return 0;
  if (op == Op::Select) return 3;
  return (op >= Op::Add && op < Op::Select) || op == Op::AtHighest ? 2 : 1;
}

// By Stirling's series. The C library's lgamma writes a global, so a header cannot call it.
double log_gamma(double x) {
  if (x <= 0) return infinity;
  double shift = 1;
  for (; x < 10; x += 1) shift *= x;
  const double r = 1 / (x * x);
  const double tail = 1. / 1260 - r * (1. / 1680 - r * (1. / 1188 - r * 691 / 360360));
  return (x - 0.5) * (std::log(x) - 1) + 0.41893853320467274 +
         (1. / 12 - r * (1. / 360 - r * tail)) / x - std::log(shift);
}

double digamma(double x) {
  if (!(x > 0)) return missing_value;
  double shift = 0;
  for (; x < 10; x += 1) shift -= 1 / x;
  const double r = 1 / (x * x);
  return shift + std::log(x) - 0.5 / x - r * (1. / 12 - r * (1. / 120 - r * (1. / 252 - r / 240)));
}

bool Node::operator==(const Node& other) const {
  return op == other.op && args == other.args &&
         std::bit_cast<uint64_t>(value) == std::bit_cast<uint64_t>(other.value);
}

size_t Graph::Hash::operator()(const Node& node) const {
  uint64_t hash = std::bit_cast<uint64_t>(node.value) + static_cast<uint64_t>(node.op);
  for (const NodeId arg : node.args) hash = (std::rotl(hash, 23) ^ arg) * 0x9E3779B97F4A7C15U;
  return hash;
}

std::optional<double> Graph::constant_value(NodeId id) const {
  return nodes_[id].op == Op::Const ? std::optional(nodes_[id].value) : std::nullopt;
}

// Only rewrites that hold for every double, NaN and signed zero included.
std::optional<NodeId> Graph::simplified(const Node& node) {
  if (!is_pointwise(node.op) || node.op == Op::Output) return std::nullopt;
  const auto [a, b, c] = node.args;
  if (std::ranges::all_of(node.arguments(),
                          [&](NodeId id) { return nodes_[id].op == Op::Const; })) {
    return constant(with_arithmetic(node.op, [&, args = node.args](auto compute) {
      return compute(nodes_[args[0]].value, nodes_[args[1]].value, nodes_[args[2]].value);
    }));
  }
  if (node.op == Op::Select) {
    if (const auto condition = constant_value(a)) return *condition != 0 ? b : c;
    if (b == c) return b;
  }
  if ((node.op == Op::Mul || node.op == Op::Div) && constant_value(b) == 1) return a;
  if (node.op == Op::Mul && constant_value(a) == 1) return b;
  if (node.op == Op::Neg && nodes_[a].op == Op::Neg) return nodes_[a].args[0];
  return std::nullopt;
}

NodeId Graph::add(Node node) {
  if (const auto simpler = simplified(node)) return *simpler;
  const auto [place, fresh] = known_.try_emplace(node, size());
  if (fresh) nodes_.push_back(node);
  return place->second;
}

std::vector<NodeId> Graph::needed(std::span<const NodeId> roots,
                                  std::span<const NodeId> cut) const {
  std::vector<bool> wanted(size());
  std::vector<bool> stop(size());
  for (const NodeId id : roots) wanted[id] = true;
  for (const NodeId id : cut) stop[id] = true;
  std::vector<NodeId> order;
  for (NodeId id = size(); id-- > 0;) {
    if (!wanted[id]) continue;
    order.push_back(id);
    if (stop[id]) continue;
    for (const NodeId arg : nodes_[id].arguments()) wanted[arg] = true;
  }
  std::ranges::reverse(order);
  return order;
}

std::vector<bool> Graph::depends_on(Op op) const {
  std::vector<bool> depends(size());
  for (NodeId id = 0; id < size(); ++id) {
    depends[id] = nodes_[id].op == op ||
                  std::ranges::any_of(nodes_[id].arguments(), [&](NodeId a) { return depends[a]; });
  }
  return depends;
}

std::vector<bool> Graph::reads_now(std::span<const NodeId> sources) const {
  std::vector<bool> reads(size());
  for (const NodeId id : sources) reads[id] = true;
  for (NodeId id = 0; id < size(); ++id) {
    if (nodes_[id].op == Op::Lag) continue;
    for (const NodeId arg : nodes_[id].arguments()) reads[id] = reads[id] || reads[arg];
  }
  return reads;
}

Formula slice(const Graph& graph, std::span<const NodeId> roots, std::span<const NodeId> cut) {
  Formula copy;
  std::unordered_map<NodeId, NodeId> moved;
  for (size_t i = 0; i < cut.size(); ++i) moved.emplace(cut[i], copy.graph.leaf(Op::Column, i));
  for (const NodeId id : graph.needed(roots, cut)) {
    if (moved.contains(id)) continue;
    Node node = graph[id];
    for (size_t i = 0; i < arity(node.op); ++i) node.args[i] = moved.at(node.args[i]);
    moved.emplace(id, copy.graph.add(node));
  }
  for (const NodeId id : roots) copy.roots.push_back(moved.at(id));
  return copy;
}

}  // namespace pilot
