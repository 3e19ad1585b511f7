#include "runtime/infer/replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "runtime/eval/machine.hpp"

namespace pilot {
namespace {

// Keeps the part of the rules that reads `dwell` as a formula, and works out what that reads.
void keep_aged_rules(const Model& model, const Table& table, std::span<const double> parameters,
                     Replay& result) {
  const std::vector<bool> in_model = model.graph.depends_on(Op::Dwell);
  std::vector<NodeId> roots;
  for (const Rule& rule : model.rules) {
    result.reads_dwell.push_back(in_model[rule.fires.p]);
    if (in_model[rule.fires.p]) roots.insert(roots.end(), {rule.fires.p, rule.fires.q});
  }
  const Formula whole = bound(model.graph, roots, parameters);
  const std::vector<bool> aged = whole.graph.depends_on(Op::Dwell);
  std::set<NodeId> read(whole.roots.begin(), whole.roots.end());
  for (const NodeId id : whole.graph.needed(whole.roots)) {
    if (aged[id])
      read.insert(whole.graph[id].arguments().begin(), whole.graph[id].arguments().end());
  }
  std::erase_if(read, [&](NodeId id) { return aged[id] || whole.graph[id].op == Op::Const; });
  const std::vector<NodeId> cut(read.begin(), read.end());
  Formula rest = slice(whole.graph, whole.roots, cut);
  result.aged.graph = std::move(rest.graph);
  auto root = rest.roots.begin();
  for (size_t i = 0; i < 2 * model.rules.size(); ++i)
    result.aged.roots.push_back(result.reads_dwell[i / 2] ? *root++ : 0);
  if (cut.empty()) return;
  for (Series& column : evaluate(whole.graph, cut, table))
    result.aged_columns.emplace_back(std::move(column));
}

}  // namespace

bool Replay::reads_any_dwell() const { return std::ranges::count(reads_dwell, true) > 0; }

void Replay::hold(size_t rule, double p) {
  fires[rule] = Track({p});
  passes[rule] = Track({1 - p});
  reads_dwell[rule] = false;
}

void check_outputs(const Model& model, const Table& table) {
  for (const Output& output : model.outputs) {
    if (output.observations.empty()) continue;
    std::vector<NodeId> roots{output.value};
    for (const Observation& law : output.observations) roots.push_back(law.in_support);
    std::vector<std::pair<size_t, double>> faults(piece_count(table), {SIZE_MAX, 0});
    evaluate_blocks(
        model.graph, roots, table, {}, [&](size_t piece, size_t begin, size_t frames, auto values) {
          for (size_t i = 0; i < frames && faults[piece].first == SIZE_MAX; ++i) {
            const auto supports = [&](const double* flag) { return flag[i] != 0; };
            if (std::isnan(values[0][i]) || std::ranges::any_of(values.subspan(1), supports))
              continue;
            faults[piece] = {begin + i, values[0][i]};
          }
        });
    const auto [frame, value] = std::ranges::min(faults);
    if (frame == SIZE_MAX) continue;
    if (output.column && !model.columns[*output.column].texts.empty()) {
      throw UserError(table.place(frame),
                      fmt::format("`{}` holds a text that no `categorical` lists", output.name));
    }
    const std::string& family = output.observations[0].family;
    throw UserError(
        table.place(frame),
        fmt::format("`{}` is {}, which `{}` cannot produce{}", output.name, value, family,
                    family == "gamma" && value == 0
                        ? "; `gamma(mean, sd, zero_chance)` allows exact zeros"
                        : ""));
  }
}

std::vector<double> first_probabilities(const Model& model, std::span<const double> parameters) {
  std::vector<double> first;
  for (const NodeId id : model.first) {
    const Node& node = model.graph[id];
    first.push_back(node.op == Op::Param ? parameters[node.index()] : node.value);
  }
  const double total = std::accumulate(first.begin(), first.end(), 0.0);
  for (double& p : first) p /= total;
  return first;
}

Replay replay(const Model& model, const Table& table, std::span<const double> parameters,
              std::span<const double> ages) {
  check_outputs(model, table);
  std::vector<NodeId> wanted;
  for (const Rule& rule : model.rules) wanted.insert(wanted.end(), {rule.fires.p, rule.fires.q});
  wanted.insert(wanted.end(), model.evidence.begin(), model.evidence.end());
  // With its number in place, a fitted chance is a constant too.
  const Formula all = bound(model.graph, wanted, parameters);
  const auto is_constant = [&](size_t rule) {
    return all.graph.constant_value(all.roots[2 * rule]) &&
           all.graph.constant_value(all.roots[2 * rule + 1]);
  };
  const size_t sides = 2 * model.rules.size();
  std::vector<NodeId> roots;
  std::map<NodeId, size_t> places;
  for (size_t i = 0; i < sides; ++i) {
    if (!is_constant(i / 2) && places.try_emplace(all.roots[i], roots.size()).second)
      roots.push_back(all.roots[i]);
  }
  std::ranges::copy(std::span(all.roots).subspan(sides), std::back_inserter(roots));

  Replay result{.first = first_probabilities(model, parameters)};
  std::vector<Track> tracks;
  View view(table);
  view.ages = ages.empty() ? nullptr : ages.data();
  for (Series& column : evaluate(all.graph, roots, view)) {
    if (tracks.size() < places.size()) {
      // A lone value would stand for a constant, which is multiplied out in another order.
      column.resize(std::max<size_t>(column.size(), 2));
      tracks.emplace_back(std::move(column));
    } else {
      result.evidence.push_back(std::move(column));
    }
  }
  for (size_t i = 0; i < sides; ++i) {
    const NodeId id = all.roots[i];
    (i % 2 == 0 ? result.fires : result.passes)
        .push_back(is_constant(i / 2) ? Track({all.graph[id].value}) : tracks[places.at(id)]);
  }
  keep_aged_rules(model, table, parameters, result);
  return result;
}

std::vector<std::vector<Edge<double>>> edges_of(const Model& model, const Replay& replay) {
  std::vector<std::vector<Edge<double>>> edges(model.actions.size());
  for (size_t i = 0; i < model.rules.size(); ++i) {
    const Rule& rule = model.rules[i];
    edges[rule.from].push_back({.from = static_cast<uint32_t>(rule.from),
                                .to = static_cast<uint32_t>(rule.to),
                                .fires = replay.fires[i].data(),
                                .passes = replay.passes[i].data(),
                                .constant = replay.fires[i].is_constant()});
  }
  return edges;
}

size_t Beliefs::likeliest(size_t frame) const {
  return static_cast<size_t>(std::ranges::max_element(at(frame)) - at(frame).begin());
}

std::optional<size_t> deciding_rule(const Model& model, const Replay& replay, size_t frame,
                                    size_t from, size_t to) {
  std::optional<size_t> best;
  double most = 0;
  double reach = 1;
  const auto first = std::ranges::lower_bound(model.rules, from, {}, &Rule::from);
  for (auto i = static_cast<size_t>(first - model.rules.begin());
       i < model.rules.size() && model.rules[i].from == from; ++i) {
    if (const double p = reach * replay.fires[i][frame]; model.rules[i].to == to && p > most) {
      most = p;
      best = i;
    }
    reach *= replay.passes[i][frame];
  }
  return from == to && reach >= most ? std::nullopt : best;
}

std::vector<LabelledStep> forbidden_steps(const Model& model, const Table& table,
                                          const Replay& replay) {
  const auto can_stay = [&](size_t t, size_t action) {
    return std::ranges::all_of(
        std::ranges::equal_range(model.rules, action, {}, &Rule::from),
        [&](const Rule& rule) { return replay.passes[&rule - model.rules.data()][t] > 0; });
  };
  std::vector<LabelledStep> steps;
  if (table.labels.empty()) return steps;
  for (const Episode& episode : table.episodes) {
    int8_t before = model.start ? static_cast<int8_t>(*model.start) : unlabelled;
    for (size_t t = episode.begin; t < episode.end; before = table.labels[t++]) {
      if (before == unlabelled || table.labels[t] == unlabelled) continue;
      const size_t from = static_cast<uint8_t>(before);
      const size_t to = static_cast<uint8_t>(table.labels[t]);
      if (!(from == to && can_stay(t, from)) && !deciding_rule(model, replay, t, from, to))
        steps.push_back({t, from, to});
    }
  }
  return steps;
}

}  // namespace pilot
