#include "synth/analysis/moment.hpp"

#include <algorithm>

#include "runtime/eval/evaluate.hpp"
#include "runtime/infer/ages.hpp"

namespace pilot {
namespace {

std::optional<std::string> text_of(const Model& policy, NodeId id, double value) {
  const Node& named = policy.graph[id];
  const Node& node = named.op == Op::Output ? policy.graph[named.args[0]] : named;
  if (node.op != Op::Column || policy.columns[node.index()].texts.empty()) return std::nullopt;
  return value >= 0 ? policy.columns[node.index()].texts[static_cast<size_t>(value)] : "";
}

double median_age(const Series& belief) {
  size_t age = 1;
  for (double below = 0; age < belief.size() && (below += belief[age - 1]) < 0.5;) ++age;
  return static_cast<double>(age);
}

}  // namespace

Moment moment(const Model& policy, const Table& table, size_t frame) {
  Episode so_far = table.episode_of(frame);
  so_far.end = frame + 1;
  const Table past = table.subset({&so_far, 1});
  const size_t now = past.frames() - 1;
  View view(past);
  const auto values_now = [&](std::span<const NodeId> nodes) {
    Series values;
    for (const Series& series : evaluate(policy.graph, nodes, view)) values.push_back(series[now]);
    return values;
  };

  const Replay replayed = averaged(policy, past, replay(policy, past), Given::Outputs);
  const Beliefs beliefs = infer(policy, past, replayed, Mode::Filter);
  Moment result{.before = now > 0 ? beliefs.likeliest(now - 1) : policy.start,
                .action = beliefs.likeliest(now),
                .p = {beliefs.at(now).begin(), beliefs.at(now).end()}};
  if (result.before) {
    if (const auto rule = deciding_rule(policy, replayed, now, *result.before, result.action))
      result.deciding_rule = Line{{*rule}, result.before, result.action};
  }
  Series ages;
  if (result.before && replayed.reads_any_dwell()) {
    ages.assign(past.frames(),
                median_age(AgeBeliefs(policy, past, replayed).before(now)[*result.before]));
    view.ages = ages.data();
  }

  std::vector<NodeId> roots;
  for (Line& line : lines_of(policy)) {
    std::erase_if(line.rules, [&](size_t i) { return policy.rules[i].from != result.before; });
    if (line.rules.empty()) continue;
    const Rule& rule = line.first(policy);
    line.from = rule.from;
    if (line.rules.size() == 1) line.to = rule.to;
    roots.push_back(rule.fires.p);
    Moment::Try& tried =
        result.tries.emplace_back(Moment::Try{line, replayed.fires[line.rules[0]][now]});
    for (const size_t i : line.rules) {
      tried.decides += result.stays * tried.fires;
      result.stays *= replayed.passes[i][now];
    }
    for (const Comparison& test : rule.comparisons) {
      const Series values = values_now(std::array{test.left, test.right, test.truth.p});
      const double scale = test.unit.in(test.shown);
      tried.tests.push_back({&test, values[0] * scale, values[1] * scale, values[2]});
    }
  }

  for (const Output& output : policy.outputs) roots.push_back(output.value);
  const std::vector<NodeId> read = policy.graph.needed(roots);
  for (const NamedValue& named : policy.values) {
    const bool constant = policy.graph.constant_value(named.node).has_value();
    if (constant || !std::ranges::binary_search(read, named.node)) continue;
    const double value = values_now(std::array{named.node})[0];
    result.readings.push_back({&named, value, text_of(policy, named.node, value)});
  }
  return result;
}

}  // namespace pilot
