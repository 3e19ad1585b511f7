// The meaning of a program: straight-line code over a few primitives, run once a frame. The
// evaluator, the JIT and the C emitter each consume it through one switch.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace pilot {

// Every value is a double: NaN is missing, and a certain condition is 1 or 0.
enum class Op : uint8_t {
  // No arguments. `value` is the constant, or an index.
  Const,
  Column,  // a raw cell
  Param,   // a number that is being fitted
  Noise,   // a fresh uniform draw in (0, 1); only simulation reads it
  First,   // 1 on an episode's first frame
  Dwell,   // the age of the action that a rule leaves, in frames, counted up to `value`

  // Of the present frame only; lang/ir/arithmetic.hpp defines each.
  Output,  // its argument, marked as output number `value`, which simulation replaces
  Neg,
  Abs,
  Sqrt,
  Exp,
  Exp2,
  Expm1,
  Log,
  Log1p,
  Sin,
  Cos,
  Tan,
  Atan,
  Floor,
  Round,
  LogGamma,
  Digamma,  // only in derivatives
  Sigmoid,
  IsMissing,
  Add,
  Sub,
  Mul,
  Div,
  Min,
  Max,
  Hypot,
  Atan2,
  Less,
  LessEqual,
  Equal,
  NotEqual,
  Select,

  // Over time; runtime/eval/memory.hpp defines each. `value` is the number of frames.
  Lag,
  Mean,
  Std,
  Ema,
  Highest,
  Lowest,
  Held,       // for how many frames, this one included, the argument has been 1
  AtHighest,  // the second argument where the first is highest; only in derivatives
};

size_t arity(Op op);
inline bool is_temporal(Op op) { return op >= Op::Lag; }
inline bool is_pointwise(Op op) { return op >= Op::Output && op <= Op::Select; }

inline constexpr double missing_value = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

using NodeId = uint32_t;

struct Node {
  Op op = Op::Const;
  std::array<NodeId, 3> args{};
  double value = 0;

  size_t index() const { return static_cast<size_t>(value); }
  std::span<const NodeId> arguments() const { return {args.data(), arity(op)}; }
  bool operator==(const Node& other) const;
};

// A condition: its probability and, kept apart to avoid cancellation, the complement.
struct Truth {
  NodeId p = 0;
  NodeId q = 0;
};

// Nodes stand after their arguments. Equal nodes are shared and constants are folded.
class Graph {
 public:
  NodeId constant(double value) { return add({Op::Const, {}, value}); }
  NodeId leaf(Op op, size_t index = 0) { return add({op, {}, static_cast<double>(index)}); }
  NodeId apply(Op op, NodeId a, NodeId b = 0, NodeId c = 0) { return add({op, {a, b, c}, 0}); }
  NodeId over(Op op, NodeId a, size_t frames) { return add({op, {a}, double(frames)}); }
  NodeId add(Node node);

  const Node& operator[](NodeId id) const { return nodes_[id]; }
  NodeId size() const { return static_cast<NodeId>(nodes_.size()); }
  std::optional<double> constant_value(NodeId id) const;

  // The nodes that the roots need, in order. The walk does not go below the nodes in `cut`.
  std::vector<NodeId> needed(std::span<const NodeId> roots, std::span<const NodeId> cut = {}) const;
  // For each node: whether it is, or is made from, a node of this kind.
  std::vector<bool> depends_on(Op op) const;
  // For each node: whether it reads the present value of one of `sources`, that is, not by Lag.
  std::vector<bool> reads_now(std::span<const NodeId> sources) const;

 private:
  struct Hash {
    size_t operator()(const Node& node) const;
  };
  std::optional<NodeId> simplified(const Node& node);

  std::vector<Node> nodes_;
  std::unordered_map<Node, NodeId, Hash> known_;
};

// A graph and the nodes of it that are wanted.
struct Formula {
  Graph graph;
  std::vector<NodeId> roots;
};

// A copy of only what the roots need, in which node cut[i] has become Column i.
Formula slice(const Graph& graph, std::span<const NodeId> roots, std::span<const NodeId> cut = {});

}  // namespace pilot
