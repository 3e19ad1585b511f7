#include "synth/fit/domain.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "runtime/eval/evaluate.hpp"
#include "synth/features/statistics.hpp"
#include "synth/tuning.hpp"

namespace pilot {
namespace {

using Role = Parameter::Role;

Series values_of(const Model& model, const Table& table, NodeId node,
                 std::span<const double> values) {
  return std::move(evaluate(model.graph, std::array{node}, table, values)[0]);
}

Series sample_of(const Series& all) {
  return sorted_sample(all.size(), 20'000, [&](size_t t) { return all[t]; });
}

double scale_of(const Series& sorted) {
  const Summary summary = summarize(sorted);
  return summary.spread > 0 ? summary.spread : summary.centre != 0 ? std::fabs(summary.centre) : 1;
}

// The model's parameters. A hole in a branch or a side of a spread, as in `if lost then 90 else ?`
// or `hypot(?, 0.5 * swing)`, is a spread as well.
std::vector<Parameter> with_spreads(const Model& model) {
  std::vector<Parameter> parameters = model.parameters;
  const auto mark = [&](const auto& self, NodeId id, Role role, NodeId output) -> void {
    const Node& node = model.graph[id];
    if (node.op == Op::Select || node.op == Op::Hypot) {
      for (const NodeId part : node.arguments().last(2)) self(self, part, role, output);
    } else if (node.op == Op::Param && parameters[node.index()].role < role) {
      parameters[node.index()].role = role;
      parameters[node.index()].anchor = output;
    }
  };
  for (const Output& output : model.outputs) {
    for (const Observation& law : output.observations) {
      if (law.family == "normal" || law.family == "student_t")
        mark(mark, law.arguments[1], Role::Spread, output.value);
      if (law.family == "von_mises") mark(mark, law.arguments[1], Role::Shape, output.value);
    }
  }
  return parameters;
}

// The output's grain bounds a spread from below, and a concentration from above.
void bound_spreads(const Model& model, const Table& table, std::span<const double> values,
                   std::span<const Parameter> parameters, std::vector<Domain>& domains) {
  std::map<NodeId, std::shared_ptr<const Grain>> grains;
  for (const Output& output : model.outputs) {
    for (const Observation& law : output.observations) {
      const bool circular = law.family == "von_mises";
      if (law.arguments.size() < 2) continue;
      for (const size_t i : parameters_in(model.graph, std::array{law.arguments[1]})) {
        const auto anchor = parameters[i].anchor;
        if (!anchor || parameters[i].role != (circular ? Role::Shape : Role::Spread)) continue;
        auto& grain = grains[*anchor];
        if (!grain) grain = std::make_shared<Grain>(values_of(model, table, *anchor, values));
        Domain& domain = domains[i];
        if (circular) {
          const double radians = grain->floor * output.unit.in(Unit::parse("rad", {}));
          domain.high = std::min(domain.high, 1 / (radians * radians));
          continue;
        }
        domain.low = std::max(domain.low, grain->floor);
        // A chance of zero takes the atom off the spread.
        if (law.family != "gamma" || law.arguments.size() == 2) domain.grain = grain;
      }
    }
  }
}

// Where a hole stands, from 0 to 1, among those that play the same part for other actions.
double rank_among(const Parameter& own, std::span<const Parameter> parameters,
                  std::span<const size_t> observed) {
  double below = 0;
  double peers = 0;
  for (const size_t i : observed) {
    const Parameter& other = parameters[i];
    if (other.role != own.role || other.anchor != own.anchor) continue;
    peers += 1;
    below += other.key.copy < own.key.copy ? 1 : other.key.copy == own.key.copy ? 0.5 : 0;
  }
  return below / peers;
}

// `rank` is none for a hole that no `observe` reads.
double guess(Role role, const Series& anchor, std::optional<double> rank, size_t actions) {
  const double place = rank.value_or(0.5);
  const double scale = scale_of(anchor);
  const double quantile =
      anchor.empty() ? place - 0.5
                     : anchor[static_cast<size_t>(place * static_cast<double>(anchor.size() - 1))];
  switch (role) {
    case Role::Factor: return rank.value_or(1);
    case Role::Offset: return (place - 0.5) * 0.2 * scale;
    case Role::Threshold: return quantile;
    case Role::Location: return quantile + (place - 0.5) * 1e-2 * summarize(anchor).spread;
    case Role::Softness: return 0.5 * scale;
    case Role::Size: return std::max(quantile, 0.0) + place * 1e-2 * scale;
    case Role::Spread: return scale * (0.4 + 0.6 * place);
    case Role::Shape: return 2 + 4 * place;
    case Role::Probability: break;
  }
  return rank.value_or(0.05 / static_cast<double>(actions));
}

}  // namespace

double Domain::moved(double from, double distance) const {
  const double to = role == Role::Probability ? from / (from + (1 - from) * std::exp(-distance))
                    : is_positive(role)       ? from * std::exp(distance)
                                              : from + distance;
  return std::clamp(to, low, high);
}

double Domain::stretch(double value) const {
  return role == Role::Probability ? value * (1 - value) : is_positive(role) ? value : 1;
}

std::vector<Domain> domains_of(const Model& model, const Table& table,
                               std::span<const double> values) {
  const std::vector<Parameter> parameters = with_spreads(model);
  std::vector<NodeId> roots = model.evidence;
  for (const Rule& rule : model.rules) roots.push_back(rule.fires.p);
  std::vector<Domain> domains(parameters.size());
  std::map<NodeId, double> scales;
  // An anchor that nothing reads may rest on a column that is not loaded.
  for (const size_t i : parameters_in(model.graph, roots)) {
    const auto anchor = parameters[i].anchor;
    if (!anchor || parameters[i].role >= Role::Shape) continue;
    const auto [scale, fresh] = scales.try_emplace(*anchor);
    if (fresh) scale->second = scale_of(sample_of(values_of(model, table, *anchor, values)));
    domains[i].scale = scale->second;
  }
  for (size_t i = 0; i < domains.size(); ++i) {
    Domain& domain = domains[i];
    domain.role = parameters[i].role;
    if (domain.role == Role::Probability) {
      std::tie(domain.low, domain.high) = std::pair(1e-9, 1 - 1e-9);
    } else if (is_positive(domain.role)) {
      domain.low = domain.role == Role::Shape ? 1e-3 : 1e-8 * domain.scale;
      domain.high = 1e8 * domain.scale;
    }
    domain.low = std::max(domain.low, parameters[i].least);
  }
  // Like a switch, an outcome that training never showed stays possible.
  const double unseen = Tuning().unseen_switches / (1 + static_cast<double>(table.frames()));
  for (const size_t i : parameters_in(model.graph, model.evidence)) {
    if (domains[i].role == Role::Probability)
      std::tie(domains[i].low, domains[i].high) = std::pair(unseen, 1 - unseen);
  }
  bound_spreads(model, table, values, parameters, domains);
  for (Domain& domain : domains) domain.high = std::max(domain.high, domain.low);
  return domains;
}

std::vector<double> first_guess(const Model& model, const Table& table) {
  const std::vector<Parameter> parameters = with_spreads(model);
  const std::vector<size_t> observed = parameters_in(model.graph, model.evidence);
  std::vector<double> values;
  for (const Parameter& parameter : parameters) values.push_back(parameter.start.value_or(1));
  const std::vector<bool> varies = model.graph.depends_on(Op::Param);
  std::map<std::optional<NodeId>, Series> anchors;
  // In order, as an anchor may hold earlier holes.
  for (size_t i = 0; i < values.size(); ++i) {
    const Parameter& parameter = parameters[i];
    if (parameter.start) continue;
    const auto [anchor, fresh] = anchors.try_emplace(parameter.anchor);
    if (parameter.anchor && (fresh || varies[*parameter.anchor]))
      anchor->second = sample_of(values_of(model, table, *parameter.anchor, values));
    std::optional<double> rank;
    if (std::ranges::binary_search(observed, i)) rank = rank_among(parameter, parameters, observed);
    values[i] = guess(parameter.role, anchor->second, rank, model.actions.size());
  }
  return values;
}

std::vector<double> anchor_values(const Model& model, const Table& table, size_t parameter,
                                  std::span<const double> values) {
  const auto anchor = model.parameters[parameter].anchor;
  return anchor ? sample_of(values_of(model, table, *anchor, values)) : Series();
}

std::vector<size_t> parameters_in(const Graph& graph, std::span<const NodeId> roots) {
  std::vector<size_t> found;
  for (const NodeId id : graph.needed(roots)) {
    if (graph[id].op == Op::Param) found.push_back(graph[id].index());
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace pilot
