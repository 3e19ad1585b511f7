// Decides, for each node of a policy's graph, its C type, its name and the function that computes
// it.
//
// A frame has two stages, before its outputs are known and after, and only they touch the frame and
// the memory. All other code is in sections, such as one action's rules, that run only when wanted.
// What crosses from one to another is kept in the state.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lang/c/sections.hpp"

namespace pilot::c {

enum class Type {
  Flag,  // a certain condition, as an int
  Real,
  Wide,  // a double in a single-precision header, as a clock needs
};

enum class Stage { Inputs, Outputs };

struct Placement {
  Type type = Type::Real;
  Stage stage = Stage::Inputs;  // the first in which it is known
  bool needed = false;
  bool named = false;  // by the user
  std::string name;    // to be used if it gets a variable; may be empty
  std::string kept;    // its field among the frame's values, if it has one
  // A choice among objects is a chain of selects for each field, all on the same conditions. A link
  // overwrites its chain's variable, in one `if` with the others of its batch.
  std::optional<size_t> batch;
  NodeId chain_end = 0;
  std::string memory;  // its field in the memory, for a primitive over time
};

struct Plan {
  const Sections& sections;
  const Model& model;
  const Graph& graph;
  bool single = false;
  std::vector<Placement> nodes;
  std::vector<std::string> fields;  // by column: its field in the frame; empty if it is not read
  std::vector<std::string> output_fields;  // by output; empty if it is not observed
  std::vector<bool> wide_columns;
  std::vector<std::vector<NodeId>> batches;

  Plan(const Sections& wanted, bool single_precision);

  const Placement& operator[](NodeId id) const { return nodes[id]; }
  std::string type_name(Type type) const;
  // The type in which a node's arguments are combined.
  Type working_type(NodeId id) const;

 private:
  void find_wide_columns();
  void assign_types();
  void suggest_names();
  void find_batches();
  void place();
  void name_fields(const std::vector<bool>& kept);
};

}  // namespace pilot::c
