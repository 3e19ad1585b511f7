#include "lang/ir/model.hpp"

#include <algorithm>
#include <set>

namespace pilot {
namespace {

std::vector<NodeId> secret_nodes(const Model& model) {
  std::vector<NodeId> secrets;
  for (NodeId id = 0; id < model.graph.size(); ++id) {
    const Node& node = model.graph[id];
    const bool secret_column = node.op == Op::Column && node.index() < model.columns.size() &&
                               model.columns[node.index()].secret;
    if (node.op == Op::Output || secret_column) secrets.push_back(id);
  }
  return secrets;
}

// Over the rules out of one action, or else over all.
size_t longest_dwell_in(const Model& model, std::optional<size_t> action) {
  std::vector<NodeId> roots;
  for (const Rule& rule : model.rules) {
    if (!action || rule.from == action) roots.push_back(rule.fires.p);
  }
  size_t longest = 0;
  for (const NodeId id : model.graph.needed(roots)) {
    if (model.graph[id].op == Op::Dwell) longest = std::max(longest, model.graph[id].index());
  }
  return longest;
}

}  // namespace

std::optional<Pace> Model::pace() const {
  if (!is_paced() || !every) return std::nullopt;
  return Pace{*every, gap};
}

bool Model::reads_past_outputs() const {
  std::vector<NodeId> roots;
  for (const Rule& rule : rules) roots.push_back(rule.fires.p);
  const std::vector<NodeId> read = graph.needed(roots);
  return std::ranges::any_of(secret_nodes(*this),
                             [&](NodeId id) { return std::ranges::binary_search(read, id); });
}

std::vector<bool> Model::late_nodes() const { return graph.reads_now(secret_nodes(*this)); }

size_t Model::longest_dwell(size_t action) const { return longest_dwell_in(*this, action); }

bool Model::reads_dwell() const { return longest_dwell_in(*this, std::nullopt) > 0; }

size_t Model::size() const {
  size_t total = 0;
  std::set<size_t> counted;
  for (const Rule& rule : rules) {
    const bool copied = rule.size > 0 && first_hole(program.statements[rule.statement]) != nullptr;
    if (counted.insert(rule.statement).second || copied) total += rule.size;
  }
  return total;
}

const NamedValue* Model::find(std::string_view name) const {
  const NamedValue* found = nullptr;
  for (const NamedValue& value : values) {
    if (value.name == name && (found == nullptr || value.own)) found = &value;
  }
  return found;
}

}  // namespace pilot
