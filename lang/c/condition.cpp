#include "lang/c/condition.hpp"

#include <optional>
#include <utility>

namespace pilot::c {
namespace {

class Recognizer {
 public:
  Recognizer(const Graph& graph, const std::vector<bool>& flags) : graph_(graph), flags_(flags) {}

  Condition recognize(Truth truth) {
    const auto [p, q] = truth;
    if (flags_[p] || is(p, 0) || is(p, 1)) return {"certain", {}, {p}};
    if (graph_[p].op == Op::Sigmoid) return {"soft", {}, {graph_[p].args[0]}};
    if (graph_[q].op == Op::Sigmoid) return {"not", {recognize({q, p})}, {}};
    if (is_hazard(p, q)) return {"hazard", {}, {graph_[graph_[q].args[0]].args[0]}};
    if (is_hazard(q, p)) return {"not", {recognize({q, p})}, {}};
    if (is_complement(q, p)) return {"chance", {}, {p}};
    if (is_complement(p, q)) return {"not", {recognize({q, p})}, {}};
    if (connectives_left_ > 0) {
      --connectives_left_;
      if (const auto both = conjuncts({p, q})) {
        return {"and", {recognize(both->first), recognize(both->second)}, {}};
      }
      if (const auto neither = conjuncts({q, p})) {
        const auto [a, b] = *neither;
        return {"or", {recognize({a.q, a.p}), recognize({b.q, b.p})}, {}};
      }
    }
    return {"odds", {}, {p, q}};
  }

 private:
  bool is(NodeId id, double value) const { return graph_.constant_value(id) == value; }

  // p = -expm1(-x) and q = exp(-x)
  bool is_hazard(NodeId p, NodeId q) const {
    const Node& inner = graph_[graph_[p].args[0]];
    return graph_[p].op == Op::Neg && inner.op == Op::Expm1 && graph_[q].op == Op::Exp &&
           inner.args[0] == graph_[q].args[0] && graph_[inner.args[0]].op == Op::Neg;
  }

  bool is_complement(NodeId q, NodeId p) const {
    if (const auto constant = graph_.constant_value(p)) return is(q, 1 - *constant);
    return graph_[q].op == Op::Sub && is(graph_[q].args[0], 1) && graph_[q].args[1] == p;
  }

  // The a and b for which p = a.p * b.p and q = a.q + a.p * b.q, as conjunction() makes them.
  std::optional<std::pair<Truth, Truth>> conjuncts(Truth truth) const {
    const Node& product = graph_[truth.p];
    const Node& sum = graph_[truth.q];
    if (product.op != Op::Mul || sum.op != Op::Add) return {};
    const Node& term = graph_[sum.args[1]];
    if (term.op != Op::Mul || term.args[0] != product.args[0]) return {};
    return std::pair{Truth{product.args[0], sum.args[0]}, Truth{product.args[1], term.args[1]}};
  }

  const Graph& graph_;
  const std::vector<bool>& flags_;
  // A tree repeats what the graph shares, so it could be exponentially larger.
  size_t connectives_left_ = 32;
};

}  // namespace

Condition recognize(const Graph& graph, const std::vector<bool>& flags, Truth truth) {
  return Recognizer(graph, flags).recognize(truth);
}

void add_roots(const Condition& condition, std::vector<NodeId>& roots) {
  roots.insert(roots.end(), condition.arguments.begin(), condition.arguments.end());
  for (const Condition& part : condition.parts) add_roots(part, roots);
}

}  // namespace pilot::c
