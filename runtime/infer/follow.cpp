#include "runtime/infer/follow.hpp"

#include <algorithm>
#include <utility>

namespace pilot {
namespace {

// Makes the model pointwise, and gives the formula of the columns that it then reads.
Formula split_off_past(Model& model) {
  std::vector<NodeId*> places;
  for (Rule& rule : model.rules) places.insert(places.end(), {&rule.fires.p, &rule.fires.q});
  for (NodeId& id : model.evidence) places.push_back(&id);
  for (NodeId& id : model.first) places.push_back(&id);
  for (Output& output : model.outputs) {
    if (!output.observations.empty()) places.push_back(&output.value);
    for (Observation& law : output.observations) places.push_back(&law.in_support);
  }
  std::vector<NodeId> roots(places.size());
  std::ranges::transform(places, roots.begin(), [](const NodeId* id) { return *id; });
  std::vector<NodeId> cut = model.graph.needed(roots);
  std::erase_if(cut, [&](NodeId id) {
    const Op op = model.graph[id].op;
    return op != Op::Column && op != Op::First && !is_temporal(op);
  });
  Formula present = slice(model.graph, roots, cut);
  for (size_t i = 0; i < places.size(); ++i) *places[i] = present.roots[i];
  return {std::exchange(model.graph, std::move(present.graph)), cut};
}

}  // namespace

Follower::Follower(Model policy, Mode mode)
    : present_(std::move(policy)), mode_(mode), past_(split_off_past(present_)) {}

// One for each episode of the batch, of which only the first on a strand can have a past.
auto Follower::take_states(const Batch& batch) -> std::vector<State> {
  std::vector<State> states(batch.parts.size(), {.action = present_.start});
  for (size_t e = 0; e < states.size(); ++e) {
    if (batch.parts[e].before == 0) continue;
    const auto kept = states_.find(batch.parts[e].strand);
    if (kept == states_.end()) {
      throw UserError(batch.table.place(batch.table.episodes[e].begin),
                      "this episode goes on after more others than a stream keeps; read the data "
                      "from a file");
    }
    states[e] = std::move(kept->second);
  }
  return states;
}

Table Follower::recall(const Batch& batch, std::span<State> states) {
  const Table& table = batch.table;
  Table recalled{.columns = std::vector(past_.roots.size(), Series(table.frames())),
                 .lines = table.lines,
                 .episodes = table.episodes};
  view_ = View(table);
  for (size_t e = 0; e < states.size(); ++e) {
    const Episode& episode = table.episodes[e];
    machine_.swap_memories(states[e].memories);
    for (size_t at = episode.begin; at < episode.end; at += Machine::block) {
      const size_t lanes = std::min(Machine::block, episode.end - at);
      const auto values =
          machine_.compute(at, lanes, at == episode.begin && batch.parts[e].before == 0);
      for (size_t i = 0; i < values.size(); ++i)
        std::copy_n(values[i], lanes, &recalled.columns[i][at]);
    }
    machine_.swap_memories(states[e].memories);
  }
  return recalled;
}

Decided Follower::decide(const Batch& batch) {
  std::vector<State> states = take_states(batch);
  const Table table = recall(batch, states);
  Replay replayed = replay(present_, table);
  std::vector<Carried> carried;
  for (State& state : states) carried.push_back(std::move(state.carried));
  Beliefs beliefs = filter(present_, table, replayed, mode_, carried);
  std::vector<std::optional<size_t>> before;
  for (size_t e = 0; e < states.size(); ++e) {
    before.push_back(states[e].action);
    states_[batch.parts[e].strand] = {++episodes_seen_, std::move(states[e].memories),
                                      beliefs.likeliest(table.episodes[e].end - 1),
                                      std::move(carried[e])};
  }
  return decided_by(present_, table, replayed, std::move(beliefs), before);
}

void Follower::keep(size_t episodes) {
  if (states_.size() < 2 * episodes) return;
  std::vector<size_t> seen;
  for (const auto& [strand, state] : states_) seen.push_back(state.seen);
  const auto oldest = seen.end() - static_cast<ptrdiff_t>(episodes);
  std::ranges::nth_element(seen, oldest);
  std::erase_if(states_, [&](const auto& entry) { return entry.second.seen < *oldest; });
}

}  // namespace pilot
