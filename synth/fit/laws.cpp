#include "synth/fit/laws.hpp"

#include <Eigen/Cholesky>
#include <algorithm>
#include <atomic>
#include <cmath>
#include <map>
#include <set>

#include "lang/ir/derive.hpp"
#include "runtime/eval/evaluate.hpp"
#include "runtime/eval/parallel.hpp"
#include "synth/fit/information.hpp"
#include "synth/fit/tuning.hpp"

namespace pilot {
namespace {

using Eigen::Index;
using Role = Parameter::Role;
using Vector = Eigen::VectorXd;

// The nodes that no hole affects, but that the roots or a node with a hole read.
std::vector<NodeId> frontier(const Graph& graph, std::span<const NodeId> roots) {
  const std::vector<bool> varies = graph.depends_on(Op::Param);
  std::set<NodeId> found(roots.begin(), roots.end());
  for (const NodeId id : graph.needed(roots)) {
    if (varies[id]) found.insert(graph[id].arguments().begin(), graph[id].arguments().end());
  }
  std::erase_if(found, [&](NodeId id) { return varies[id] || graph[id].op == Op::Const; });
  return {found.begin(), found.end()};
}

// Frames with next to no weight are most of all, and are not worth computing.
std::vector<uint32_t> weighty(const Series& weights, const Series* present = nullptr) {
  std::vector<uint32_t> frames(weights.size());
  size_t count = 0;
  for (uint32_t t = 0; t < weights.size(); ++t) {
    frames[count] = t;
    count += static_cast<size_t>(weights[t] > 1e-4) &
             static_cast<size_t>(present == nullptr || !std::isnan((*present)[t]));
  }
  frames.resize(count);
  return frames;
}

void zero_unless_finite(Series& values) {
  double* const all = values.data();
#pragma omp simd
  for (size_t i = 0; i < values.size(); ++i) all[i] = std::fabs(all[i]) < 1e150 ? all[i] : 0;
}

std::vector<const double*> pointers(const std::vector<Series>& columns) {
  std::vector<const double*> all;
  for (const Series& column : columns) all.push_back(column.data());
  return all;
}

}  // namespace

std::string without_starts(std::string text) {
  for (size_t at = 0; (at = text.find("?(", at)) != std::string::npos; ++at)
    text.erase(at + 1, text.find(')', at) - at);
  return text;
}

struct Laws::Survey {
  double value = 0;
  Series by_law;
  Series from;  // the block's numbers, where this was measured
  Vector step;
  Series low;  // their floors, under these weights

  bool allowed() const { return std::ranges::equal(from, low, std::greater_equal()); }
};

Laws::Laws(const Model& model, const Table& table, std::span<const double> values,
           std::optional<size_t> only)
    : model_(model),
      table_(table),
      domains_(domains_of(model, table, values)),
      own_(model.actions.size()),
      forms_(model.actions.size()) {
  Graph graph = model.graph;
  std::map<std::pair<size_t, size_t>, std::vector<NodeId>> wanted;  // by action and output
  std::vector<NodeId> all = only ? std::vector<NodeId>() : model.evidence;
  for (size_t o = 0; o < model.outputs.size(); ++o) {
    const Output& output = model.outputs[o];
    const bool fitted = !output.observations.empty() && only.value_or(o) == o;
    outputs_.push_back(fitted ? evaluate(graph, std::array{output.value}, table, values)[0]
                              : Series());
    for (size_t a = 0; fitted && a < output.observations.size(); ++a) {
      const Observation& law = output.observations[a];
      forms_[a] += without_starts(law.text);
      std::vector<NodeId>& roots = wanted[{a, o}];
      roots = {graph.apply(Op::Sub, output.value, law.mean), law.log_density};
      for (const LawAxis& axis : axes_of(graph, output, law))
        roots.insert(roots.end(), {axis.value.id, axis.information(Op::Sqrt).id});
      all.insert(all.end(), roots.begin(), roots.end());
    }
  }
  const std::vector<NodeId> cut = frontier(graph, all);
  columns_ = evaluate(graph, cut, table);
  if (!only) evidence_ = slice(graph, model.evidence, cut);
  for (const auto& [place, roots] : wanted)
    add_law(place.first, place.second, slice(graph, roots, cut));
}

// The formula's roots are the residual, the log-density, and each axis with its weight.
void Laws::add_law(size_t action, size_t output, Formula formula) {
  Graph& graph = formula.graph;
  const std::vector<NodeId> given = formula.roots;
  Law law{action, output};
  formula.roots.resize(2);
  const auto slopes = [&](NodeId value, NodeId weight) {
    return gradient(graph, std::array{Weighted{value, weight}}, Inputs::Any);
  };
  for (const auto& [parameter, slope] : slopes(given[1], graph.constant(1))) {
    law.parameters.push_back(parameter);
    formula.roots.push_back(slope);
    if (model_.parameters[parameter].key.copy == action_copy(action))
      own_[action].push_back(parameter);
  }
  for (size_t row = 1; 2 * row < given.size(); ++row) {
    for (const auto& [parameter, slope] : slopes(given[2 * row], given[2 * row + 1])) {
      if (!std::ranges::binary_search(law.parameters, parameter)) continue;
      law.entries.emplace_back(row, parameter);
      formula.roots.push_back(slope);
    }
  }
  for (const NodeId id : graph.needed(formula.roots)) {
    if (graph[id].op == Op::Column) law.columns.push_back(graph[id].index());
    law.pointwise = law.pointwise && !is_temporal(graph[id].op);
  }
  law.formula = std::move(formula);

  Block joined{{laws_.size()}, law.parameters};
  std::erase_if(blocks_, [&](const Block& block) {
    if (std::ranges::find_first_of(block.parameters, law.parameters) == block.parameters.end())
      return false;
    joined.laws.insert(joined.laws.end(), block.laws.begin(), block.laws.end());
    joined.parameters.insert(joined.parameters.end(), block.parameters.begin(),
                             block.parameters.end());
    return true;
  });
  const std::set<size_t> distinct(joined.parameters.begin(), joined.parameters.end());
  joined.parameters.assign(distinct.begin(), distinct.end());
  blocks_.push_back(std::move(joined));
  laws_.push_back(std::move(law));
}

ByAction Laws::densities(std::span<const double> values, const ByAction& weights) const {
  std::vector<NodeId> roots;
  for (size_t a = 0; a < weights.size(); ++a) {
    if (!weights[a].empty()) roots.push_back(evidence_.roots[a]);
  }
  ByAction found =
      evaluate(evidence_.graph, roots, View(pointers(columns_), table_.episodes), values);
  for (size_t a = 0; a < weights.size(); ++a) {
    if (weights[a].empty()) found.emplace(found.begin() + static_cast<ptrdiff_t>(a));
  }
  return found;
}

// The first of a law's roots, on some frames.
std::vector<Series> Laws::on_frames(const Law& law, size_t roots, std::span<const uint32_t> frames,
                                    std::span<const double> values) const {
  const auto gathered = [&](const Series& column) {
    Series some(frames.size());
    std::ranges::transform(frames, some.begin(), [&](uint32_t t) { return column[t]; });
    return some;
  };
  const std::span wanted = std::span(law.formula.roots).first(roots);
  if (!law.pointwise) {
    std::vector<Series> all =
        evaluate(law.formula.graph, wanted, View(pointers(columns_), table_.episodes), values);
    for (Series& root : all) root = gathered(root);
    return all;
  }
  if (frames.empty()) return std::vector<Series>(roots);
  std::vector<Series> columns(columns_.size());
  for (const size_t c : law.columns) columns[c] = gathered(columns_[c]);
  const Episode all{.end = frames.size()};
  return evaluate(law.formula.graph, wanted, View(pointers(columns), {&all, 1}), values);
}

Laws::Survey Laws::survey(const Block& block, std::span<const double> values,
                          const ByAction& weights) const {
  const auto size = std::ssize(block.parameters);
  const auto place = [&](size_t parameter) {
    return std::ranges::lower_bound(block.parameters, parameter) - block.parameters.begin();
  };
  Survey found;
  Vector slope = Vector::Zero(size);
  Eigen::MatrixXd information = Eigen::MatrixXd::Zero(size, size);
  Vector off_atoms = Vector::Zero(size);  // above 0 if under a third of the weight is on atoms
  for (const size_t index : block.laws) {
    const Law& law = laws_[index];
    const std::vector<uint32_t> frames = weighty(weights[law.action], &outputs_[law.output]);
    std::vector<Series> roots = on_frames(law, law.formula.roots.size(), frames, values);
    Vector weight(frames.size());
    for (size_t i = 0; i < frames.size(); ++i) weight[Index(i)] = weights[law.action][frames[i]];
    // A frame that the law cannot have made counts as if it lay ten deviations out.
    const double all = weight.sum();
    for (size_t i = 0; i < frames.size(); ++i) {
      if (!std::isfinite(roots[1][i])) weight[Index(i)] = 0;
    }
    for (Series& root : roots) zero_unless_finite(root);
    found.value += found.by_law.emplace_back(
        weight.dot(Vector::Map(roots[1].data(), weight.size())) - 50 * (all - weight.sum()));
    const auto column = [&](size_t k) { return Vector::Map(roots[2 + k].data(), weight.size()); };
    const size_t count = law.parameters.size();
    for (size_t k = 0; k < count; ++k) {
      slope[place(law.parameters[k])] += weight.dot(column(k));
      const Grain* grain = domains_[law.parameters[k]].grain.get();
      if (grain == nullptr || grain->atoms.empty()) continue;
      double balance = 0;
      for (size_t i = 0; i < frames.size(); ++i) {
        if (roots[2 + k][i] != 0) balance += weight[Index(i)] * (grain->atoms[frames[i]] ? -2 : 1);
      }
      off_atoms[place(law.parameters[k])] += balance;
    }
    for (size_t i = 0; i < law.entries.size(); ++i) {
      for (size_t j = i; j < law.entries.size() && law.entries[j].first == law.entries[i].first;
           ++j)
        information(place(law.entries[j].second), place(law.entries[i].second)) +=
            weight.cwiseProduct(column(count + i)).dot(column(count + j));
    }
  }
  Vector unit = Vector::Zero(size);
  for (Index k = 0; k < size; ++k) {
    const size_t parameter = block.parameters[k];
    const Domain& domain = domains_[parameter];
    found.from.push_back(values[parameter]);
    found.low.push_back(
        std::max(domain.low, off_atoms[k] < 0 ? domain.grain->atom_floor : -infinity));
    const bool blocked =
        slope[k] < 0 ? values[parameter] <= found.low.back() : values[parameter] >= domain.high;
    if (!blocked && information(k, k) > 0) unit[k] = 1 / std::sqrt(information(k, k));
  }
  // In units of the standard errors, with a ridge for what the data leaves open.
  information = unit.asDiagonal() * information * unit.asDiagonal();
  information.diagonal().setConstant(1 + 1e-13);
  found.step = unit.cwiseProduct(information.ldlt().solve(unit.cwiseProduct(slope)));
  if (!found.step.allFinite()) found.step.setZero();
  return found;
}

void Laws::move(const Block& block, const Survey& from, double share,
                std::span<double> values) const {
  for (size_t k = 0; k < block.parameters.size(); ++k) {
    const Domain& domain = domains_[block.parameters[k]];
    const double old = from.from[k];
    double next = old + share * from.step[Index(k)];
    // For a variance, the step is exact.
    if (domain.role == Role::Spread) next = std::sqrt(std::max(old * (2 * next - old), 0.0));
    if (domain.role == Role::Shape) next = std::clamp(next, old / 3, old * 3);
    if (domain.role >= Role::Softness) next = std::max(next, old / 100);
    if (domain.role == Role::Probability) next = std::min(next, 1 - (1 - old) / 100);
    values[block.parameters[k]] = std::max(std::min(next, domain.high), from.low[k]);
  }
}

bool Laws::step(std::vector<double>& values, const ByAction& weights) const {
  const std::vector<double> before = values;
  std::atomic<bool> allowed = true;
  parallel_for(blocks_.size(), [&](size_t i) {
    if (blocks_[i].parameters.empty()) return;
    const Survey found = survey(blocks_[i], before, weights);
    if (!found.allowed()) allowed = false;
    move(blocks_[i], found, 1, values);
  });
  return allowed;
}

std::vector<double> Laws::fit(std::vector<double>& values, const ByAction& weights) const {
  const std::vector<double> before = values;
  const double tolerance =
      fit_tuning.least_gain(table_.frames()) / static_cast<double>(weights.size());
  std::vector<Survey> bests(blocks_.size());
  parallel_for(blocks_.size(), [&](size_t i) {
    const Block& block = blocks_[i];
    std::vector<double> point = before;
    Survey& best = bests[i] = survey(block, point, weights);
    // A start under its floor may be better than all that is allowed.
    if (!best.allowed()) best.value = -infinity;
    double share = 1;
    for (size_t round = 0; round < fit_tuning.rounds / 2 && !block.parameters.empty(); ++round) {
      move(block, best, share, point);
      Survey next = survey(block, point, weights);
      const double gain = next.value - best.value;
      if (gain > 0) best = std::move(next);
      if (std::fabs(gain) < tolerance) break;
      share = gain > 0 ? std::min(2 * share, 1.0) : share / 4;
    }
    for (size_t k = 0; k < best.from.size(); ++k) values[block.parameters[k]] = best.from[k];
  });
  std::vector<double> by_action(weights.size());
  for (size_t i = 0; i < blocks_.size(); ++i) {
    for (size_t k = 0; k < blocks_[i].laws.size(); ++k)
      by_action[laws_[blocks_[i].laws[k]].action] += bests[i].by_law[k];
  }
  return by_action;
}

Scores Laws::scores(size_t action, std::span<const double> values, const Series& weights) const {
  Scores scores{weighty(weights)};
  for (const Law& law : laws_) {
    if (law.action != action) continue;
    std::vector<Series> roots = on_frames(law, 2 + law.parameters.size(), scores.frames, values);
    scores.residuals.push_back(std::move(roots[0]));
    scores.normal.push_back(model_.outputs[law.output].observations[action].family == "normal");
    for (Series& slope : std::span(roots).subspan(2))
      zero_unless_finite(scores.slopes.emplace_back(std::move(slope)));
  }
  return scores;
}

}  // namespace pilot
