#include "synth/analysis/timeline.hpp"

#include <algorithm>

namespace pilot {
namespace {

// Calls `visit(frame, action)` for each frame that follows a known action.
void each_step(const Model& policy, const Table& table, const Lane& lane, auto visit) {
  for (const Episode& episode : table.episodes) {
    int8_t before = policy.start ? static_cast<int8_t>(*policy.start) : unlabelled;
    for (size_t t = episode.begin; t < episode.end; before = lane.actions[t++]) {
      if (before != unlabelled) visit(t, size_t{static_cast<uint8_t>(before)});
    }
  }
}

std::vector<int8_t> likeliest(const Beliefs& beliefs) {
  std::vector<int8_t> actions(beliefs.p.size() / beliefs.actions);
  for (size_t t = 0; t < actions.size(); ++t)
    actions[t] = static_cast<int8_t>(beliefs.likeliest(t));
  return actions;
}

// The column of texts that the node is, if it is one.
const Column* text_column(const Model& model, NodeId id) {
  const Node& node =
      model.graph[id].op == Op::Output ? model.graph[model.graph[id].args[0]] : model.graph[id];
  const bool texts = node.op == Op::Column && !model.columns[node.index()].texts.empty();
  return texts ? &model.columns[node.index()] : nullptr;
}

}  // namespace

std::vector<Lane> lanes_of(const Model& policy, const Table& table, const Explanation& seen) {
  std::vector<uint32_t> lines(policy.rules.size());
  for (size_t i = 0; i < seen.rules.size(); ++i) {
    for (const size_t rule : seen.rules[i].line.rules) lines[rule] = static_cast<uint32_t>(i + 1);
  }
  std::vector<Lane> lanes;
  const auto add = [&](std::string name, std::vector<int8_t> actions, const Replay& replayed) {
    Lane& lane = lanes.emplace_back(Lane{std::move(name), std::move(actions)});
    lane.rules.resize(table.frames());
    each_step(policy, table, lane, [&](size_t t, size_t before) {
      if (lane.actions[t] == unlabelled) return;
      const auto action = static_cast<uint8_t>(lane.actions[t]);
      if (const auto rule = deciding_rule(policy, replayed, t, before, action))
        lane.rules[t] = lines[*rule];
    });
  };
  if (seen.labelled) add("label", table.labels, seen.replay);
  if (!policy.evidence.empty()) {
    add("given the outputs", likeliest(infer(policy, table, seen.replay, Mode::Smooth)),
        seen.replay);
  }
  add("rules alone", likeliest(infer(policy, table, seen.replay, Mode::Policy)),
      averaged(policy, table, seen.replay, Given::Nothing));
  return lanes;
}

std::vector<Trace> traces_of(const Quantities& quantities, const Explanation& seen) {
  const Model& model = quantities.model;
  std::vector<Trace> traces;
  const auto add = [&](Trace::Kind kind, const Measure& measure,
                       const std::string& unit) -> Trace& {
    const auto same = std::ranges::find_if(traces, [&](const Trace& trace) {
      return trace.measure.node == measure.node && trace.measure.less == measure.less &&
             (trace.unit == unit || kind == Trace::Kind::Reading);
    });
    if (same != traces.end()) return *same;
    Trace& trace = traces.emplace_back(Trace{kind, measure, unit});
    if (const Column* column = text_column(model, measure.node)) {
      trace.texts = {column->texts.size() == 1 ? "not " + column->texts[0] : "another text"};
      trace.texts.insert(trace.texts.end(), column->texts.begin(), column->texts.end());
    }
    return trace;
  };
  for (const Output& output : model.outputs)
    add(Trace::Kind::Output, {.text = output.name, .node = output.value}, output.unit.text());
  const std::vector<std::string> truths{"", "false", "true"};
  for (const size_t rule : busiest_rules(seen)) {
    for (const Quantity& quantity : quantities.by_rule[rule]) {
      Trace& trace = add(Trace::Kind::Quantity, quantity.measure, quantity.unit);
      if (quantity.flag) trace.texts = truths;
      for (const double threshold : quantity.thresholds)
        trace.thresholds.push_back({threshold, rule});
    }
  }
  std::vector<NodeId> roots;
  for (const Rule& rule : model.rules) roots.push_back(rule.fires.p);
  const std::vector<NodeId> read = model.graph.needed(roots);
  for (const NamedValue& named : model.values) {
    // A library has dozens of names that lie behind one that a rule reads.
    const auto names_it = [&](const Rule& rule) {
      return rule.text.find(named.name) != std::string::npos;
    };
    if (!model.graph.constant_value(named.node) && std::ranges::binary_search(read, named.node) &&
        (named.own || std::ranges::any_of(model.rules, names_it)))
      add(Trace::Kind::Reading, {.text = named.name, .node = named.node}, named.unit.text());
  }
  return traces;
}

Series switch_chances(const Model& policy, const Table& table, const Explanation& seen,
                      const Lane& lane) {
  Series chances(table.frames(), missing_value);
  each_step(policy, table, lane, [&](size_t t, size_t before) {
    double reach = 1;
    chances[t] = 0;
    for (const Rule& rule : std::ranges::equal_range(policy.rules, before, {}, &Rule::from)) {
      const auto i = static_cast<size_t>(&rule - policy.rules.data());
      if (rule.to != before) chances[t] += reach * seen.replay.fires[i][t];
      reach *= seen.replay.passes[i][t];
    }
  });
  return chances;
}

}  // namespace pilot
