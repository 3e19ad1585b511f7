#include "lang/c/logic.hpp"

#include <cmath>
#include <map>
#include <utility>

#include "lang/c/ranges.hpp"
#include "lang/ir/term.hpp"

namespace pilot::c {
namespace {

// Numbers the flags of a growing graph so that a flag's negation has the opposite sign, by De
// Morgan's laws too. Any other node has 0.
class Literals {
 public:
  explicit Literals(const Graph& graph) : graph_(graph) {}

  int64_t operator[](NodeId id) {
    while (literals_.size() <= id) literals_.push_back(next());
    return literals_[id];
  }

 private:
  int64_t next() {
    const Node& node = graph_[static_cast<NodeId>(literals_.size())];
    const auto fresh = static_cast<int64_t>(literals_.size()) + 1;
    if (node.op == Op::First || node.op == Op::IsMissing || is_comparison(node.op)) return fresh;
    if (arity(node.op) < 2) return 0;
    const int64_t a = literals_[node.args[0]];
    const int64_t b = literals_[node.args[1]];
    if (node.op == Op::Sub && graph_.constant_value(node.args[0]) == 1) return -b;
    if (node.op == Op::Select) return b != 0 && literals_[node.args[2]] != 0 ? fresh : 0;
    if (a == 0 || b == 0) return 0;
    if (node.op == Op::Mul) return conjunctions_.try_emplace({a, b}, fresh).first->second;
    if (node.op == Op::Max) return -conjunctions_.try_emplace({-a, -b}, fresh).first->second;
    return 0;
  }

  const Graph& graph_;
  std::vector<int64_t> literals_;
  std::map<std::pair<int64_t, int64_t>, int64_t> conjunctions_;
};

class Rewriter {
 public:
  Graph graph;

  NodeId add(const Node& node) {
    const Term a{&graph, node.args[0]};
    const Term b{&graph, node.args[1]};
    const Term c{&graph, node.args[2]};
    if (node.op == Op::Equal && a.id == b.id) return negated(is_missing(a)).id;
    if (node.op == Op::IsMissing) return is_missing(a).id;
    if (node.op == Op::Less && is(a, 0) && ranges_[b.id].low > 0) return negated(is_missing(b)).id;
    if (node.op == Op::Select && only_passes_on(node)) return b.id;
    if (node.op == Op::Sub && is(b, 0)) return a.id;
    if (node.op == Op::Sub && is(a, 1) && is_flag(b)) return negated(b).id;
    if (node.op == Op::Max && is_bit(a) && is_bit(b)) return either(a, b).id;
    if (node.op == Op::Mul && is_bit(a) && is_bit(b)) return both(a, b).id;
    if (node.op == Op::Add && is_flag(a) && is_flag(b) && graph[b.id].op == Op::Mul) {
      const auto [otherwise, second, unused] = graph[b.id].args;
      if (literals_[otherwise] == -literals_[a.id]) return either(a, {&graph, second}).id;
    }
    if (node.op == Op::Select && is_flag(a) && is_bit(b) && is_bit(c)) {
      if (is(b, 1)) return either(a, c).id;
      if (is(b, 0)) return both(negated(a), c).id;
      if (is(c, 1)) return either(negated(a), b).id;
      if (is(c, 0)) return both(a, b).id;
    }
    return graph.add(node);
  }

 private:
  bool is(Term x, double bit) const {
    const auto value = graph.constant_value(x.id);
    return value == bit && !std::signbit(*value);
  }
  bool is_flag(Term x) { return literals_[x.id] != 0; }
  bool is_bit(Term x) { return is_flag(x) || is(x, 0) || is(x, 1); }

  Term is_missing(Term x) {
    return ranges_[x.id].may_be_missing ? x(Op::IsMissing) : x.constant(0);
  }

  // if not missing(x) then x else missing
  bool only_passes_on(const Node& choice) {
    const auto [test, x, otherwise] = choice.args;
    return std::isnan(graph.constant_value(otherwise).value_or(0)) && is_flag({&graph, test}) &&
           opposed({&graph, test}, is_missing({&graph, x}));
  }

  Term negated(Term x) {
    return graph[x.id].op == Op::Sub ? Term{&graph, graph[x.id].args[1]} : 1 - x;
  }
  Term both(Term a, Term b) {
    if (is(a, 0) || is(b, 1) || a.id == b.id) return a;
    return is(b, 0) || is(a, 1) ? b : opposed(a, b) ? a.constant(0) : a * b;
  }
  Term either(Term a, Term b) {
    if (is(a, 1) || is(b, 0) || a.id == b.id) return a;
    return is(b, 1) || is(a, 0) ? b : opposed(a, b) ? a.constant(1) : a(Op::Max, b);
  }
  bool opposed(Term a, Term b) { return literals_[a.id] == -literals_[b.id]; }

  Literals literals_{graph};
  Ranges ranges_{graph};
};

}  // namespace

std::vector<NodeId> simplify_logic(Model& model) {
  Rewriter rewriter;
  std::vector<NodeId> moved;
  const auto move = [&](NodeId& id) { id = moved[id]; };
  for (NodeId id = 0; id < model.graph.size(); ++id) {
    Node node = model.graph[id];
    for (size_t i = 0; i < arity(node.op); ++i) move(node.args[i]);
    moved.push_back(rewriter.add(node));
  }
  model.graph = std::move(rewriter.graph);

  for (NodeId& id : model.first) move(id);
  for (NodeId& id : model.evidence) move(id);
  for (NamedValue& value : model.values) move(value.node);
  for (Rule& rule : model.rules) {
    move(rule.fires.p);
    move(rule.fires.q);
    rule.comparisons.clear();
    rule.skeleton = {};
  }
  for (Output& output : model.outputs) {
    move(output.value);
    for (Observation& law : output.observations) {
      for (NodeId& id : law.arguments) move(id);
      for (NodeId* id : {&law.usable, &law.in_support, &law.log_density, &law.draw, &law.mean})
        move(*id);
    }
  }
  return moved;
}

std::vector<bool> flag_nodes(const Graph& graph) {
  Literals literals(graph);
  std::vector<bool> flags(graph.size());
  for (NodeId id = 0; id < graph.size(); ++id) flags[id] = literals[id] != 0;
  return flags;
}

}  // namespace pilot::c
