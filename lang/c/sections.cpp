#include "lang/c/sections.hpp"

#include <algorithm>
#include <utility>

#include "lang/c/logic.hpp"
#include "lang/ir/term.hpp"

namespace pilot::c {

Sections::Sections(Model policy)
    : model(std::move(policy)), rules(model.actions.size()), draws(model.actions.size()) {
  Graph& graph = model.graph;
  const auto term = [&](NodeId id) { return Term{&graph, id}; };
  if (!model.evidence.empty()) usable.assign(model.actions.size(), graph.constant(1));
  for (size_t o = 0; o < model.outputs.size(); ++o) {
    const std::vector<Observation>& laws = model.outputs[o].observations;
    if (!laws.empty()) observed.push_back(o);
    // An output that no action can draw rules none of them out.
    Term any_usable = term(graph.constant(0));
    for (const Observation& law : laws) any_usable = any_usable(Op::Max, term(law.usable));
    for (size_t a = 0; a < laws.size(); ++a) {
      const Term own = term(laws[a].usable);
      usable[a] = (term(usable[a]) * any_usable.pick(own, 1.0)).id;
      means.push_back(own.pick(term(laws[a].mean), missing_value).id);
      draws[a].push_back(own.pick(term(laws[a].draw), missing_value).id);
    }
  }

  const std::vector<NodeId> moved = simplify_logic(model);
  const auto move = [&](std::vector<NodeId>& roots) {
    for (NodeId& id : roots) id = moved[id];
  };
  move(usable);
  move(means);
  for (std::vector<NodeId>& roots : draws) move(roots);

  const std::vector<bool> flags = flag_nodes(graph);
  for (const Rule& rule : model.rules) {
    conditions.push_back(recognize(graph, flags, rule.fires));
    add_roots(conditions.back(), rules[rule.from]);
  }
  for (size_t a = 0; a < rules.size(); ++a) longest_dwells.push_back(model.longest_dwell(a));
}

bool Sections::aged() const { return std::ranges::max(longest_dwells) > 0; }

std::vector<std::vector<NodeId>> Sections::without_draws() const {
  std::vector<std::vector<NodeId>> roots = {model.evidence, usable, means};
  roots.insert(roots.end(), rules.begin(), rules.end());
  return roots;
}

}  // namespace pilot::c
