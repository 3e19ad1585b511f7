// Writes the statements of one stage or section. A node that is used once becomes part of an
// expression; one that is used again, has a name, or would make a line too long gets a variable.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "lang/c/plan.hpp"
#include "lang/c/text.hpp"

namespace pilot::c {

class Block {
 public:
  // `roots` holds each node as often as it will be asked for. A section has no stage.
  Block(const Plan& plan, Scope scope, std::span<const NodeId> roots,
        std::optional<Stage> stage = {}, size_t indent = 2);

  // An expression for the node, after writing the statements that it needs.
  std::string value(NodeId id, Type type = Type::Real);
  // An expression of the type `$truth`, broken into lines if it is long.
  std::string condition(const Condition& call, size_t indent);
  void compute(NodeId id);
  bool needs(NodeId id) const { return uses_.contains(id); }

  void line(const std::string& statement);
  void remark(const std::string& text);
  std::string claim(const std::string& name) { return scope_.claim(name); }
  const std::string& text() const { return text_; }

  bool reads_values() const { return reads_values_; }
  bool reads_frame() const { return reads_frame_; }
  bool draws() const { return draws_; }

 private:
  // How tightly an expression binds.
  enum class Binding { Choice, Or, And, Comparison, Sum, Product, Unary, Atom };
  struct Code {
    std::string text;
    Binding binding = Binding::Atom;
  };

  bool is_given(NodeId id) const;
  std::span<const NodeId> inputs(NodeId id) const;
  std::optional<NodeId> lacking_input(NodeId id) const;
  void write(NodeId id);
  void write_batch(const std::vector<NodeId>& links);
  std::string variable(NodeId id);
  void bind(NodeId id);
  Code spell(NodeId id);
  Code spell_logic(const Node& node);
  Code convert(NodeId id, Type type) const;
  std::string operand(NodeId id, Type type, Binding least) const;

  const Plan& plan_;
  Scope scope_;
  std::optional<Stage> stage_;
  size_t indent_;
  std::unordered_map<NodeId, size_t> uses_;
  std::unordered_map<NodeId, Code> codes_;
  size_t temporaries_ = 0;
  std::string text_;
  bool reads_values_ = false;
  bool reads_frame_ = false;
  bool draws_ = false;
};

// A call of a helper in the type's precision.
std::string helper(const char* name, Type type);

}  // namespace pilot::c
