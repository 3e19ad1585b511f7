#include "runtime/simulate/simulate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "runtime/eval/evaluate.hpp"
#include "runtime/eval/memory.hpp"
#include "runtime/infer/transition.hpp"

namespace pilot {
namespace {

constexpr size_t widest_batch = 64;

// SplitMix64: the `count`th number of the stream `key`.
uint64_t mix(uint64_t key, uint64_t count) {
  uint64_t z = key + (count + 1) * 0x9E3779B97F4A7C15U;
  z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9U;
  z = (z ^ (z >> 27U)) * 0x94D049BB133111EBU;
  return z ^ (z >> 31U);
}

// Never 0 or 1.
double uniform(uint64_t key, uint64_t count) {
  return (static_cast<double>(static_cast<int64_t>(mix(key, count) >> 12U)) + 0.5) * 0x1p-52;
}

// The weights need not add up to 1, and a weight of 0 is never picked.
size_t pick(std::span<const double> weights, double u) {
  double left = u * std::accumulate(weights.begin(), weights.end(), 0.0);
  size_t picked = 0;
  for (size_t i = 0; i < weights.size() && left >= 0; ++i) {
    if (weights[i] > 0) picked = i;
    left -= weights[i];
  }
  return picked;
}

std::vector<NodeId> drawn_nodes(const Model& model) {
  std::vector<NodeId> nodes;
  for (const size_t i : drawn_outputs(model)) nodes.push_back(model.outputs[i].value);
  return nodes;
}

// All that a draw stands for: a drawn output, and what it was above each `missing` statement.
std::vector<NodeId> replaced_nodes(const Model& model) {
  std::vector<NodeId> nodes;
  for (NodeId id = 0; id < model.graph.size(); ++id) {
    const Node& node = model.graph[id];
    if (node.op == Op::Output && !model.outputs[node.index()].observations.empty())
      nodes.push_back(id);
  }
  return nodes;
}

// What a frame's draws are made from.
std::vector<NodeId> step_roots(const Model& model) {
  std::vector<NodeId> roots = drawn_nodes(model);
  for (const Rule& rule : model.rules) roots.insert(roots.end(), {rule.fires.p, rule.fires.q});
  for (const Output& output : model.outputs) {
    for (const Observation& law : output.observations)
      roots.insert(roots.end(), {law.usable, law.draw});
  }
  return roots;
}

// The memory of a primitive over time when `frame` begins, from as few frames as decide it.
Memory recall(const Node& node, const Series& argument, size_t episode_begin, size_t frame) {
  size_t from = frame - std::min(node.index(), frame - episode_begin);
  while (node.op == Op::Held && from > episode_begin && argument[from - 1] != 0) --from;
  if (node.op == Op::Ema) {
    // After 40 time constants, a value's share is below a double's precision.
    for (size_t present = 0; from > episode_begin && present < 40 * node.index();)
      present += std::isnan(argument[--from]) ? 0 : 1;
  }
  Memory memory(node);
  for (; from < frame; ++from) memory.push(argument[from]);
  return memory;
}

}  // namespace

// Some rollouts side by side, a lane each.
class Simulator::Batch {
 public:
  // `ages` is as AgeBeliefs::before(), or empty if every age is 1.
  Batch(const Simulator& plan, size_t begin, std::span<const Series> ages, size_t first_rollout,
        size_t lanes)
      : plan_(plan),
        model_(plan.model_),
        episode_begin_(plan.table_.episode_of(begin).begin),
        first_rollout_(first_rollout),
        lanes_(lanes),
        storage_(plan.slots_ * lanes),
        memories_(plan.slots_),
        streams_(lanes),
        keys_(lanes),
        actions_(lanes),
        ages_(lanes, 1),
        edges_(model_.actions.size()),
        possible_(model_.actions.size() * lanes),
        staying_(model_.actions.size()),
        weights_(model_.actions.size()) {
    for (const Shared& shared : plan.shared_)
      std::fill_n(at(shared.node), lanes, model_.graph[shared.node].value);
    for (size_t i = 0; i < plan.temporal_.size(); ++i) {
      const NodeId id = plan.temporal_[i];
      memories_[plan.slot_[id]].assign(
          lanes, recall(model_.graph[id], plan.history_[i], episode_begin_, begin));
    }
    for (const Rule& rule : model_.rules) {
      edges_[rule.from].push_back({static_cast<uint32_t>(rule.from), static_cast<uint32_t>(rule.to),
                                   at(rule.fires.p), at(rule.fires.q)});
    }
    for (const size_t i : plan.drawn_) outputs_.push_back(at(model_.outputs[i].value));
    for (size_t lane = 0; lane < lanes; ++lane) {
      streams_[lane] = mix(mix(mix(plan.seed_, 0), begin), first_rollout + lane);
      actions_[lane] = static_cast<uint8_t>(
          begin > episode_begin_ ? pick(plan.beliefs_.at(begin - 1), uniform(streams_[lane], 0))
                                 : model_.start.value_or(0));
      if (!ages.empty())
        ages_[lane] +=
            static_cast<double>(pick(ages[actions_[lane]], uniform(mix(streams_[lane], 0), 0)));
    }
  }

  Draws step(size_t frame) {
    for (size_t lane = 0; lane < lanes_; ++lane) keys_[lane] = mix(streams_[lane], frame + 1);
    for (const Shared& shared : plan_.shared_) {
      if (!shared.values.empty()) std::fill_n(at(shared.node), lanes_, shared.values[frame]);
    }
    for (const NodeId id : plan_.early_) compute(id);
    find_possible_actions();
    const bool moves = model_.start || frame > episode_begin_;
    for (size_t lane = 0; lane < lanes_; ++lane) draw_action(lane, moves);
    for (const size_t i : plan_.drawn_) draw_output(model_.outputs[i]);
    for (const NodeId id : plan_.late_) compute(id);
    for (const NodeId id : plan_.temporal_) {
      if (model_.graph[id].op != Op::Lag) continue;
      const double* argument = at(model_.graph[id].args[0]);
      for (Memory& memory : memories_[plan_.slot_[id]]) memory.push(*argument++);
    }
    return {frame, first_rollout_, actions_, outputs_};
  }

 private:
  double* at(NodeId id) { return &storage_[plan_.slot_[id] * lanes_]; }

  void compute(NodeId id) {
    const Node& node = model_.graph[id];
    double* out = at(id);
    if (node.op == Op::Noise) {
      const size_t count = node.index() + 1;
      for (const uint64_t key : keys_) *out++ = uniform(key, count);
    } else if (node.op == Op::Dwell) {
      for (const double age : ages_) *out++ = std::min(age, node.value);
    } else if (node.op == Op::Lag) {
      for (const Memory& memory : memories_[plan_.slot_[id]]) *out++ = memory.delayed();
    } else if (is_temporal(node.op)) {
      const double* argument = at(node.args[0]);
      for (Memory& memory : memories_[plan_.slot_[id]]) *out++ = memory.push(*argument++);
    } else {
      apply_lanes(node.op, at(node.args[0]), at(node.args[1]), at(node.args[2]), out, lanes_);
    }
  }

  // As in Model::evidence, an output that no action can make rules none of them out.
  void find_possible_actions() {
    const size_t actions = weights_.size();
    std::ranges::fill(possible_, 1);
    for (const size_t i : plan_.drawn_) {
      std::array<double, widest_batch> usable_actions{};
      for (const Observation& law : model_.outputs[i].observations) {
        const double* usable = at(law.usable);
        for (size_t lane = 0; lane < lanes_; ++lane) usable_actions[lane] += usable[lane];
      }
      for (size_t action = 0; action < actions; ++action) {
        const double* usable = at(model_.outputs[i].observations[action].usable);
        for (size_t lane = 0; lane < lanes_; ++lane) {
          if (usable[lane] == 0 && usable_actions[lane] > 0) possible_[lane * actions + action] = 0;
        }
      }
    }
  }

  void draw_action(size_t lane, bool moves) {
    const size_t before = actions_[lane];
    if (moves) {
      std::ranges::fill(weights_, 0);
      staying_[before] = 1;
      advance<double, double>(edges_[before], lane, staying_.data(), weights_.data());
      weights_[before] += staying_[before];
    } else {
      weights_ = plan_.first_;
    }
    const std::span possible(&possible_[lane * weights_.size()], weights_.size());
    if (std::inner_product(possible.begin(), possible.end(), weights_.begin(), 0.0) > 0) {
      std::ranges::transform(weights_, possible, weights_.begin(), std::multiplies());
    }
    actions_[lane] = static_cast<uint8_t>(pick(weights_, uniform(keys_[lane], 0)));
    ages_[lane] = moves && actions_[lane] == before ? ages_[lane] + 1 : 1;
  }

  void draw_output(const Output& output) {
    double* out = at(output.value);
    for (size_t lane = 0; lane < lanes_; ++lane) {
      const Observation& law = output.observations[actions_[lane]];
      out[lane] = at(law.usable)[lane] != 0 ? at(law.draw)[lane] : missing_value;
    }
  }

  const Simulator& plan_;
  const Model& model_;
  size_t episode_begin_;
  size_t first_rollout_;
  size_t lanes_;
  std::vector<double> storage_;                // by slot, then lane
  std::vector<std::vector<Memory>> memories_;  // likewise
  std::vector<uint64_t> streams_;
  std::vector<uint64_t> keys_;  // of the present frame's random numbers
  std::vector<uint8_t> actions_;
  Series ages_;
  std::vector<const double*> outputs_;
  std::vector<std::vector<Edge<double>>> edges_;  // by the action that they leave
  std::vector<double> possible_;                  // by lane, then action
  std::vector<double> staying_;
  std::vector<double> weights_;
};

std::vector<Stretch> stretches_of(const Table& table, size_t from, size_t frames) {
  std::vector<Stretch> stretches;
  for (const Episode& episode : table.episodes) {
    if (from >= episode.frames()) continue;
    const size_t begin = episode.begin + from;
    stretches.push_back({begin, begin + std::min(frames, episode.end - begin)});
  }
  return stretches;
}

std::vector<size_t> drawn_outputs(const Model& model) {
  std::vector<size_t> drawn;
  for (size_t i = 0; i < model.outputs.size(); ++i) {
    if (!model.outputs[i].observations.empty()) drawn.push_back(i);
  }
  return drawn;
}

std::vector<Series> recorded_outputs(const Model& model, const Table& table) {
  return evaluate(model.graph, drawn_nodes(model), table);
}

void check_feedback(const Model& model) {
  const std::vector<NodeId> drawn = replaced_nodes(model);
  std::map<size_t, NodeId> declared;  // by output
  for (const NodeId id : drawn) declared.try_emplace(model.graph[id].index(), id);
  std::vector<NodeId> sources;
  for (const auto& entry : declared) sources.push_back(entry.second);
  sources = model.graph.needed(sources);
  for (const NodeId id : model.graph.needed(step_roots(model), drawn)) {
    const Node& node = model.graph[id];
    if (node.op != Op::Column || !std::ranges::binary_search(sources, id)) continue;
    const Column& column = model.columns[node.index()];
    if (!column.secret) continue;
    throw UserError(column.span,
                    fmt::format("cannot simulate: an output is made from `{0}`, and the policy "
                                "reads its past, which no draw gives; observe `{0}` itself, or "
                                "read the past of the output",
                                column.name));
  }
}

Simulator::Simulator(const Model& model, const Table& table, uint64_t seed)
    : model_(model),
      table_(table),
      seed_(seed),
      drawn_(drawn_outputs(model)),
      slot_(model.graph.size()),
      first_(first_probabilities(model, {})) {
  Replay replayed = replay(model, table);
  check_feedback(model);
  beliefs_ = infer(model, table, replayed, Mode::Filter);
  if (replayed.reads_any_dwell()) ages_.emplace(model, table, std::move(replayed));
  const Graph& graph = model.graph;
  const std::vector<NodeId> roots = step_roots(model);
  const std::vector<NodeId> drawn = replaced_nodes(model);
  const std::vector<bool> late = model.late_nodes();

  std::vector<bool> varies(graph.size());
  std::vector<bool> wanted(graph.size());
  for (const NodeId id : drawn) varies[id] = true;
  for (const NodeId id : roots) wanted[id] = true;
  const std::vector<NodeId> order = graph.needed(roots, drawn);
  size_t remembered = 1;
  for (const NodeId id : order) {
    const Node& node = graph[id];
    if (varies[id]) continue;
    varies[id] = node.op == Op::Noise || node.op == Op::Dwell ||
                 std::ranges::any_of(node.arguments(), [&](NodeId arg) { return varies[arg]; });
    if (!varies[id]) continue;
    for (const NodeId arg : node.arguments()) wanted[arg] = true;
    (late[id] ? late_ : early_).push_back(id);
    if (!is_temporal(node.op)) continue;
    temporal_.push_back(id);
    remembered += node.index();
  }
  batch_size_ = std::clamp<size_t>(limits::remembered_values / remembered, 1, widest_batch);

  // The block evaluator computes all that the rollouts share, once.
  std::vector<NodeId> recorded;
  for (const NodeId id : order) {
    if (varies[id] || wanted[id]) slot_[id] = slots_++;
    if (varies[id] || !wanted[id]) continue;
    shared_.push_back({id});
    if (graph[id].op != Op::Const) recorded.push_back(id);
  }
  for (const NodeId id : drawn) slot_[id] = slot_[model.outputs[graph[id].index()].value];
  for (const NodeId id : temporal_) recorded.push_back(graph[id].args[0]);
  std::vector<Series> values = evaluate(graph, recorded, table);
  auto next = std::make_move_iterator(values.begin());
  for (Shared& shared : shared_) {
    if (graph[shared.node].op != Op::Const) shared.values = *next++;
  }
  history_.assign(next, std::make_move_iterator(values.end()));
}

void Simulator::run(Stretch stretch, size_t first_rollout, size_t rollouts,
                    const std::function<void(const Draws&)>& take) const {
  const bool continues = stretch.begin > table_.episode_of(stretch.begin).begin;
  const std::vector<Series> ages =
      ages_ && continues ? ages_->before(stretch.begin) : std::vector<Series>();
  for (size_t done = 0; done < rollouts; done += batch_size_) {
    Batch batch(*this, stretch.begin, ages, first_rollout + done,
                std::min(batch_size_, rollouts - done));
    for (size_t frame = stretch.begin; frame < stretch.end; ++frame) take(batch.step(frame));
  }
}

}  // namespace pilot
