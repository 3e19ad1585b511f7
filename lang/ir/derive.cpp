#include "lang/ir/derive.hpp"

#include <numbers>
#include <optional>

#include "lang/ir/term.hpp"

namespace pilot {
namespace {

using Gradient = std::map<size_t, NodeId>;

class Differentiation {
 public:
  Differentiation(Graph& graph, Inputs inputs)
      : graph_(graph), inputs_(inputs), varies_(graph.depends_on(Op::Param)) {}

  Gradient of(std::span<const Weighted> sum) {
    std::map<NodeId, NodeId> pending;  // how much each node counts
    for (const auto& [value, weight] : sum) {
      if (varies_[value]) add(pending, value, term(weight));
    }
    Gradient result;
    while (!pending.empty()) {
      const auto [id, weight] = *pending.rbegin();
      pending.erase(id);
      const Node node = graph_[id];
      if (node.op == Op::Param) {
        add(result, node.index(), term(weight));
      } else if (is_temporal(node.op)) {
        for (const auto& [index, slope] : over_time(id)) {
          add(result, index, chain(term(weight), term(slope)));
        }
      } else {
        for (size_t i = 0; i < arity(node.op); ++i) {
          if (!varies_[node.args[i]]) continue;
          if (const auto share = pull(id, i, term(weight))) add(pending, node.args[i], *share);
        }
      }
    }
    return result;
  }

 private:
  Term term(NodeId id) { return {&graph_, id}; }

  template <class Key>
  void add(std::map<Key, NodeId>& sums, Key key, Term value) {
    const auto [place, fresh] = sums.try_emplace(key, value.id);
    if (!fresh) place->second = (term(place->second) + value).id;
  }

  // No weight gives no derivative, whatever the slope.
  Term guard(Term weight, Term product) const {
    return inputs_ == Inputs::Finite ? product : weight.pick(product, 0.0);
  }
  Term chain(Term weight, Term slope) const { return guard(weight, weight * slope); }

  // What a node's weight gives to its argument number `i`.
  std::optional<Term> pull(NodeId id, size_t i, Term weight) {
    const Node node = graph_[id];
    const Term y = term(id);
    const Term a = term(node.args[0]);
    const Term b = term(node.args[1]);
    const Term own = term(node.args[i]);
    switch (node.op) {
      case Op::Output:
      case Op::Add: return weight;
      case Op::Neg: return -weight;
      case Op::Sub: return i == 0 ? weight : -weight;
      case Op::Mul: return chain(weight, i == 0 ? b : a);
      case Op::Div: return i == 0 ? guard(weight, weight / b) : chain(weight, -y / b);
      case Op::Abs: return (a < 0).pick(-weight, weight);
      case Op::Sqrt: return chain(weight, 0.5 / y);
      case Op::Exp: return chain(weight, y);
      case Op::Exp2: return chain(weight, y * std::numbers::ln2);
      case Op::Expm1: return chain(weight, a(Op::Exp));
      case Op::Log: return guard(weight, weight / a);
      case Op::Log1p: return guard(weight, weight / (1 + a));
      case Op::Sin: return chain(weight, a(Op::Cos));
      case Op::Cos: return chain(weight, -a(Op::Sin));
      case Op::Tan: return chain(weight, 1 + y * y);
      case Op::Atan: return guard(weight, weight / (1 + a * a));
      case Op::LogGamma: return chain(weight, a(Op::Digamma));
      case Op::Sigmoid: return weight * (y * (-a)(Op::Sigmoid));
      case Op::Min: return i == 0 ? (a < b).pick(weight, 0.0) : (a < b).pick(0.0, weight);
      case Op::Max: return i == 0 ? (b < a).pick(weight, 0.0) : (b < a).pick(0.0, weight);
      case Op::Hypot: return chain(weight, y.pick(own / y, 0.0));
      case Op::Atan2: return chain(weight, (i == 0 ? b : -a) / (a * a + b * b));
      case Op::Select:
        if (i == 0) return std::nullopt;
        return i == 1 ? a.pick(weight, 0.0) : a.pick(0.0, weight);
      default: return std::nullopt;  // flat between its steps
    }
  }

  // Weights cannot flow back in time, so the argument's own derivatives are carried forward.
  const Gradient& over_time(NodeId id) {
    if (const auto known = carried_.find(id); known != carried_.end()) return known->second;
    const Node node = graph_[id];
    const Term x = term(node.args[0]);
    Gradient result;
    if (node.op != Op::Held) result = of(std::array{Weighted{x.id, graph_.constant(1)}});
    const auto over = [&](Op op, Term value) {
      return term(graph_.over(op, x(Op::IsMissing).pick(x, value).id, node.index()));
    };
    for (auto& [index, slope] : result) {
      if (node.op == Op::Highest || node.op == Op::Lowest) {
        const Term key = node.op == Op::Highest ? x : -x;
        slope = graph_.add({Op::AtHighest, {key.id, slope}, node.value});
      } else if (node.op == Op::Std) {
        const Term covariance =
            over(Op::Mean, x * term(slope)) - over(Op::Mean, x) * over(Op::Mean, term(slope));
        slope = term(id).pick(covariance / term(id), 0.0).id;
      } else {
        slope = over(node.op, term(slope)).id;
      }
    }
    return carried_[id] = std::move(result);
  }

  Graph& graph_;
  Inputs inputs_;
  std::vector<bool> varies_;
  std::map<NodeId, Gradient> carried_;
};

}  // namespace

std::map<size_t, NodeId> gradient(Graph& graph, std::span<const Weighted> sum, Inputs inputs) {
  return Differentiation(graph, inputs).of(sum);
}

}  // namespace pilot
