// Formulas over a graph in ordinary notation, and the logic of independent draws.
#pragma once

#include "lang/ir/graph.hpp"

namespace pilot {

struct Term {
  Graph* graph = nullptr;
  NodeId id = 0;

  Term constant(double value) const { return {graph, graph->constant(value)}; }
  Term operator()(Op op) const { return {graph, graph->apply(op, id)}; }
  Term operator()(Op op, Term other) const { return {graph, graph->apply(op, id, other.id)}; }
  Term operator()(Op op, double other) const { return (*this)(op, constant(other)); }
  Term operator-() const { return (*this)(Op::Neg); }
  // This less its value on the frame before.
  Term change() const { return (*this)(Op::Sub, Term{graph, graph->over(Op::Lag, id, 1)}); }
  // If this is not 0 then `yes`, else `no`.
  Term pick(Term yes, Term no) const {
    return {graph, graph->apply(Op::Select, id, yes.id, no.id)};
  }
  Term pick(Term yes, double no) const { return pick(yes, constant(no)); }
  Term pick(double yes, Term no) const { return pick(constant(yes), no); }
};

inline Term operator+(Term a, auto b) { return a(Op::Add, b); }
inline Term operator-(Term a, auto b) { return a(Op::Sub, b); }
inline Term operator*(Term a, auto b) { return a(Op::Mul, b); }
inline Term operator/(Term a, auto b) { return a(Op::Div, b); }
inline Term operator<(Term a, auto b) { return a(Op::Less, b); }
inline Term operator<=(Term a, auto b) { return a(Op::LessEqual, b); }
inline Term operator+(double a, Term b) { return b.constant(a) + b; }
inline Term operator-(double a, Term b) { return b.constant(a) - b; }
inline Term operator*(double a, Term b) { return b.constant(a) * b; }
inline Term operator/(double a, Term b) { return b.constant(a) / b; }
inline Term operator<(double a, Term b) { return b.constant(a) < b; }
inline Term operator<=(double a, Term b) { return b.constant(a) <= b; }

// For a probability that loses nothing in 1 - p.
inline Truth truth_of(Term p) { return {p.id, (1 - p).id}; }

// The sigmoid of z, which is false where z is missing.
inline Truth soft_truth(Term z) {
  return {z(Op::Sigmoid).id, z(Op::IsMissing).pick(1.0, (-z)(Op::Sigmoid)).id};
}

inline Truth negation(Truth a) { return {a.q, a.p}; }

inline Truth conjunction(Graph& graph, Truth a, Truth b) {
  if (graph.constant_value(a.p) == 0 || graph.constant_value(b.q) == 0) return a;
  if (graph.constant_value(b.p) == 0 || graph.constant_value(a.q) == 0) return b;
  const NodeId both = graph.apply(Op::Mul, a.p, b.p);
  return {both, graph.apply(Op::Add, a.q, graph.apply(Op::Mul, a.p, b.q))};
}

inline Truth disjunction(Graph& graph, Truth a, Truth b) {
  return negation(conjunction(graph, negation(a), negation(b)));
}

}  // namespace pilot
