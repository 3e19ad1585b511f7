#include "lang/c/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "lang/c/logic.hpp"
#include "lang/c/text.hpp"

namespace pilot::c {
namespace {

// Whether the result is as large as an argument, so that a clock stays a clock.
bool keeps_magnitude(Op op) {
  constexpr std::array keeping = {Op::Output, Op::Neg,     Op::Abs,   Op::Floor, Op::Round,
                                  Op::Add,    Op::Sub,     Op::Mul,   Op::Div,   Op::Min,
                                  Op::Max,    Op::Select,  Op::Lag,   Op::Mean,  Op::Std,
                                  Op::Ema,    Op::Highest, Op::Lowest};
  return std::ranges::find(keeping, op) != keeping.end();
}

// A small expression that reads better, and runs no slower, repeated than kept.
std::vector<bool> cheap_nodes(const Plan& plan) {
  constexpr size_t most_operations = 3;
  std::vector<size_t> operations(plan.graph.size());
  std::vector<bool> cheap(plan.graph.size());
  for (NodeId id = 0; id < plan.graph.size(); ++id) {
    const Node& node = plan.graph[id];
    const bool light = node.op == Op::Neg || node.op == Op::Abs || is_comparison(node.op) ||
                       (node.op >= Op::IsMissing && node.op <= Op::Div);
    if (!light || plan[id].named) continue;
    operations[id] = 1;
    for (const NodeId argument : node.arguments()) operations[id] += operations[argument];
    cheap[id] = operations[id] <= most_operations;
    if (!cheap[id]) operations[id] = 0;
  }
  return cheap;
}

std::string name_over_time(const Node& node, const std::string& argument) {
  const std::string of = argument.empty() ? "" : "_" + argument;
  if (node.op == Op::Held) return "held" + of;
  if (node.op == Op::Lag && node.index() == 1) return "prev" + of;
  const char* kind = node.op == Op::Lag       ? "lag"
                     : node.op == Op::Mean    ? "mean"
                     : node.op == Op::Std     ? "std"
                     : node.op == Op::Ema     ? "ema"
                     : node.op == Op::Highest ? "highest"
                                              : "lowest";
  return fmt::format("{}{}_{}", kind, of, node.index());
}

}  // namespace

Plan::Plan(const Sections& wanted, bool single_precision)
    : sections(wanted),
      model(wanted.model),
      graph(model.graph),
      single(single_precision),
      nodes(graph.size()) {
  Scope frame;
  for (const Column& column : model.columns) {
    fields.push_back(column.read ? frame.claim(column.name) : "");
  }
  Scope outputs;
  for (const Output& output : model.outputs) {
    output_fields.push_back(output.observations.empty() ? "" : outputs.claim(output.name));
  }
  const std::vector<bool> late = model.late_nodes();
  for (NodeId id = 0; id < late.size(); ++id) {
    if (late[id]) nodes[id].stage = Stage::Outputs;
  }
  find_wide_columns();
  assign_types();
  suggest_names();
  find_batches();
  place();
}

std::string Plan::type_name(Type type) const {
  return type == Type::Flag ? "int" : type == Type::Real && single ? "float" : "double";
}

Type Plan::working_type(NodeId id) const {
  const auto is_wide = [&](NodeId argument) { return nodes[argument].type == Type::Wide; };
  return std::ranges::any_of(graph[id].arguments(), is_wide) ? Type::Wide : Type::Real;
}

// The clock, and whatever is measured against a number too large for a float to resolve.
void Plan::find_wide_columns() {
  wide_columns.resize(model.columns.size());
  if (!single) return;
  if (model.clock) wide_columns[*model.clock] = true;
  std::vector<NodeId> large;
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.op != Op::Sub && node.op != Op::Less && node.op != Op::LessEqual) continue;
    for (size_t side = 0; side < 2; ++side) {
      const double size = std::fabs(graph.constant_value(node.args[side]).value_or(0));
      if (size >= 0x1p24 && size < infinity) large.push_back(node.args[1 - side]);
    }
  }
  for (const NodeId id : graph.needed(large)) {
    if (graph[id].op == Op::Column) wide_columns[graph[id].index()] = true;
  }
}

void Plan::assign_types() {
  const std::vector<bool> flags = flag_nodes(graph);
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    const bool interval = node.op == Op::Sub && nodes[node.args[0]].type == Type::Wide &&
                          nodes[node.args[1]].type == Type::Wide;
    if (flags[id]) {
      nodes[id].type = Type::Flag;
    } else if (node.op == Op::Column && wide_columns[node.index()]) {
      nodes[id].type = Type::Wide;
    } else if (keeps_magnitude(node.op) && !interval) {
      nodes[id].type = working_type(id);
    }
  }
}

void Plan::suggest_names() {
  const auto suggest = [&](NodeId id, const std::string& name, bool named) {
    if (!nodes[id].name.empty()) return;
    nodes[id].name = name;
    nodes[id].named = named;
  };
  for (const Output& output : model.outputs) suggest(output.value, output.name, true);
  for (const NamedValue& value : model.values) suggest(value.node, value.name, true);
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node& node = graph[id];
    if (node.op == Op::Column) suggest(id, model.columns[node.index()].name, false);
    if (!is_temporal(node.op)) continue;
    constexpr size_t longest = 30;
    const std::string& argument = nodes[node.args[0]].name;
    suggest(id, name_over_time(node, argument.size() > longest ? "" : argument), false);
  }
  for (const Output& output : model.outputs) {
    for (size_t a = 0; a < output.observations.size(); ++a) {
      const Observation& law = output.observations[a];
      const std::string stem = output.name + "_" + model.actions[a].name + "_";
      for (size_t i = 0; i < law.arguments.size(); ++i) {
        suggest(law.arguments[i],
                stem + (law.family == "categorical" ? "weight" : law.argument_names[i]), false);
      }
      suggest(law.usable, stem + "usable", false);
      suggest(law.log_density, stem + "log_density", false);
    }
  }
}

void Plan::find_batches() {
  std::vector<NodeId> roots;
  for (const auto& group : {sections.without_draws(), sections.draws}) {
    for (const auto& section : group) roots.insert(roots.end(), section.begin(), section.end());
  }
  const std::vector<NodeId> needed = graph.needed(roots);
  std::vector<size_t> uses(graph.size());
  for (const NodeId id : roots) ++uses[id];
  for (const NodeId id : needed) {
    for (const NodeId argument : graph[id].arguments()) ++uses[argument];
  }

  const std::vector<bool> random = graph.depends_on(Op::Noise);
  const std::vector<bool> aged = graph.depends_on(Op::Dwell);
  std::map<NodeId, size_t> open;  // by condition
  for (const NodeId id : needed) {
    const auto [test, chosen, before] = graph[id].args;
    if (graph[id].op != Op::Select || graph[before].op != Op::Select || uses[before] > 1 ||
        nodes[before].named || nodes[before].type != nodes[id].type || random[id] || aged[id] ||
        nodes[before].stage != Stage::Inputs || nodes[id].stage != Stage::Inputs) {
      continue;
    }
    // All that a batch reads stands before its first link, so no two wait for each other.
    if (!open.contains(test) || std::max(chosen, before) >= batches[open[test]].front()) {
      open[test] = batches.size();
      batches.emplace_back();
    }
    batches[open[test]].push_back(id);
  }
  std::erase_if(batches, [](const std::vector<NodeId>& links) { return links.size() < 2; });
  for (size_t batch = batches.size(); batch-- > 0;) {
    for (const NodeId link : batches[batch]) {
      nodes[link].batch = batch;
      if (nodes[link].chain_end == 0) nodes[link].chain_end = link;
      nodes[graph[link].args[2]].chain_end = nodes[link].chain_end;
    }
  }
}

void Plan::place() {
  // A node's user is one of the two stages, a section, several of these, or none.
  constexpr size_t none = ~size_t{0};
  constexpr size_t several = none - 1;
  constexpr size_t stages = 2;
  std::vector<size_t> user(graph.size(), none);
  const auto use = [&](NodeId id, size_t by) {
    user[id] = user[id] == none || user[id] == by ? by : several;
  };
  const auto stage_of = [&](NodeId id) { return static_cast<size_t>(nodes[id].stage); };
  size_t section = stages;
  for (const std::vector<NodeId>& roots : sections.without_draws()) {
    for (const NodeId root : roots) use(root, section);
    ++section;
  }
  // Rules that read `dwell` run once for each age, as if they were several sections.
  for (size_t a = 0; a < sections.rules.size(); ++a) {
    if (sections.longest_dwells[a] == 0) continue;
    for (const NodeId root : sections.rules[a]) use(root, several);
  }
  for (const size_t o : sections.observed) {
    use(model.outputs[o].value, static_cast<size_t>(Stage::Outputs));
  }
  // One draw runs in a frame, and then no density does, so a draw works out for itself what a stage
  // does not have anyway.
  std::vector<bool> drawn(graph.size());
  for (const std::vector<NodeId>& roots : sections.draws) {
    for (const NodeId root : roots) drawn[root] = true;
  }

  const std::vector<bool> cheap = cheap_nodes(*this);
  const std::vector<bool> aged = graph.depends_on(Op::Dwell);
  std::vector<bool> kept(graph.size());
  for (NodeId id = graph.size(); id-- > 0;) {
    const Node& node = graph[id];
    nodes[id].needed = user[id] != none || drawn[id];
    if (!nodes[id].needed || node.op == Op::Const || node.op == Op::First) continue;
    const bool anchored = node.op == Op::Column || is_temporal(node.op) || nodes[id].batch;
    const bool staged = user[id] == stage_of(id);
    kept[id] = node.op == Op::Output || (staged && drawn[id]) || (anchored && !staged) ||
               (user[id] == several && !cheap[id] && !aged[id]);
    const size_t home = kept[id] ? stage_of(id) : user[id];
    for (const NodeId argument : node.arguments()) {
      if (home != none) use(argument, node.op == Op::Lag ? stage_of(argument) : home);
      if (drawn[id] && !kept[id]) drawn[argument] = true;
    }
  }
  name_fields(kept);
}

void Plan::name_fields(const std::vector<bool>& kept) {
  Scope values;
  Scope memory;
  values.claim("first");
  size_t unnamed = 0;
  for (const bool named : {true, false}) {  // the user's names come first
    for (NodeId id = 0; id < graph.size(); ++id) {
      Placement& node = nodes[id];
      if (!node.needed || node.named != named) continue;
      if (is_temporal(graph[id].op)) node.memory = memory.claim(node.name);
      if (!kept[id]) continue;
      node.kept = values.claim(node.name.empty() ? fmt::format("shared{}", ++unnamed) : node.name);
    }
  }
}

}  // namespace pilot::c
