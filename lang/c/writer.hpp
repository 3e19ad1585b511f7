// The parts of a header that differ from policy to policy. Each sets variables of the templates.
#pragma once

#include <string>
#include <vector>

#include "lang/c/condition.hpp"
#include "lang/c/expander.hpp"
#include "lang/c/plan.hpp"

namespace pilot::c {

// What a header computes outside the two stages: the roots of the plan's sections.
struct Sections {
  explicit Sections(const Model& model);
  std::vector<std::vector<NodeId>> all() const;

  Graph graph;                             // the model's, and the distributions' means
  std::vector<Condition> conditions;       // by rule
  std::vector<std::vector<NodeId>> rules;  // by action
  std::vector<NodeId> evidence;            // by action
  std::vector<NodeId> usable;              // by action: under it, every output can be drawn
  std::vector<size_t> observed;            // the outputs that the next two are about
  std::vector<NodeId> means;               // output by output, and within that by action
  std::vector<std::vector<NodeId>> draws;  // by action, then by output
};

// The types and constants, and how the state starts. Gives the actions' names in C.
std::vector<std::string> write_declarations(const Plan& plan, Expander& out);

// The bodies of the functions.
void write_functions(const Plan& plan, const Sections& sections,
                     const std::vector<std::string>& actions, Expander& out);

}  // namespace pilot::c
