#include "synth/objective/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "lang/ir/term.hpp"
#include "runtime/eval/parallel.hpp"
#include "runtime/infer/emissions.hpp"
#include "runtime/infer/replay.hpp"
#include "synth/objective/likelihood_rules.hpp"

namespace pilot {
namespace {

void add(std::vector<double>& sum, const std::vector<double>& part) {
  std::ranges::transform(sum, part, sum.begin(), std::plus());
}

}  // namespace

struct Likelihood::Parts {
  Parts(const Model& model, const Table& table, std::span<const NodeId> roots, double leak);

  // The slopes of the outputs' numbers, and the visits. `room` is as large as `occupancy`.
  void add_outputs(View view, const Series& occupancy, Series& room,
                   std::span<const double> parameters, Result& result) const;

  // What neither a hole nor `dwell` affects is computed once, and becomes a column of the formulas.
  std::vector<Series> fixed;
  std::vector<const double*> columns;
  std::unique_ptr<RuleLikelihood> rules;
  Formula evidence;
  WeightedSlopes slopes;  // of the evidence; each action's posterior is a further column
};

// `roots` has each rule's probability and complement, and then the evidence.
Likelihood::Parts::Parts(const Model& model, const Table& table, std::span<const NodeId> roots,
                         double leak) {
  const Graph& graph = model.graph;
  const std::vector<bool> fitted = graph.depends_on(Op::Param);
  const std::vector<bool> aged = graph.depends_on(Op::Dwell);
  const auto varies = [&](NodeId id) { return fitted[id] || aged[id]; };
  std::set<NodeId> frontier(roots.begin(), roots.end());
  for (const NodeId id : graph.needed(roots)) {
    if (varies(id)) frontier.insert(graph[id].arguments().begin(), graph[id].arguments().end());
  }
  std::erase_if(frontier, [&](NodeId id) { return varies(id) || graph[id].op == Op::Const; });
  std::vector<NodeId> cut;
  std::ranges::copy_if(frontier, std::back_inserter(cut),
                       [&](NodeId id) { return graph[id].op != Op::Column; });
  fixed = evaluate(graph, cut, table);
  for (const Series& column : fixed) columns.push_back(column.data());
  for (const NodeId id : frontier) {
    if (graph[id].op != Op::Column) continue;
    cut.push_back(id);
    columns.push_back(table.columns[graph[id].index()].data());
  }
  rules = RuleLikelihood::of(model, slice(graph, roots.first(2 * model.rules.size()), cut),
                             columns.size(), leak);

  evidence = slice(graph, model.evidence, cut);
  std::vector<Weighted> sum;
  for (const NodeId root : evidence.roots) {
    const Term posterior{&evidence.graph,
                         evidence.graph.leaf(Op::Column, columns.size() + sum.size())};
    // An action that cannot have made the frame has weight only where the frame is no evidence.
    sum.push_back({root, (-infinity < Term{&evidence.graph, root}).pick(posterior, 0.0).id});
  }
  slopes = {evidence.graph, sum};
}

void Likelihood::Parts::add_outputs(View view, const Series& occupancy, Series& room,
                                    std::span<const double> parameters, Result& result) const {
  const size_t actions = result.visits.size();
  const size_t frames = view.frames();
  for (size_t t = 0; t < frames; ++t) {
    for (size_t a = 0; a < actions; ++a)
      result.visits[a] += room[a * frames + t] = occupancy[t * actions + a];
  }
  for (size_t a = 0; a < actions; ++a) view.columns.push_back(&room[a * frames]);
  slopes.add(evidence.graph, view, parameters, result);
}

Likelihood::Likelihood(const Model& model, const Table& table, double leak, double label_noise)
    : model_(model), table_(table), label_noise_(label_noise), read_(model.parameters.size()) {
  std::vector<NodeId> roots;
  for (const Rule& rule : model.rules) roots.insert(roots.end(), {rule.fires.p, rule.fires.q});
  roots.insert(roots.end(), model.evidence.begin(), model.evidence.end());
  parts_ = std::make_shared<const Parts>(model, table, roots, leak);
  roots.insert(roots.end(), model.first.begin(), model.first.end());
  for (const NodeId id : model.graph.needed(roots)) {
    if (model.graph[id].op == Op::Param) read_[model.graph[id].index()] = true;
  }
}

Likelihood::Result Likelihood::run(std::span<const double> parameters, bool backward) const {
  const size_t actions = model_.actions.size();
  const auto pieces = pieces_of(table_.episodes);
  const std::vector<double> first = first_probabilities(model_, parameters);
  const Result nothing{0, Series(parameters.size()), Series(parameters.size()), Series(actions)};

  const auto run_piece = [&](size_t index, const auto& walk, Result& result) {
    const size_t origin = pieces[index].front().begin;
    std::vector<Episode> local;
    for (const Episode& episode : pieces[index])
      local.push_back({.begin = episode.begin - origin, .end = episode.end - origin});
    View view(parts_->columns, local);
    for (const double*& column : view.columns) column += origin;
    const auto labels = table_.labels.empty()
                            ? std::span<const int8_t>()
                            : std::span(table_.labels).subspan(origin, view.frames());

    Emissions emissions(actions, view.frames());
    evaluate_blocks(parts_->evidence.graph, parts_->evidence.roots, view, parameters,
                    [&](size_t, size_t begin, size_t count, auto evidence) {
                      emissions.set(begin, count, evidence,
                                    labels.empty() ? nullptr : &labels[begin], label_noise_);
                    });
    for (const double largest : emissions.largest)
      result.value += std::isfinite(largest) ? largest : 0;
    Series occupancy(backward ? emissions.ratios.size() : 0);
    walk({index, view, label_noise_ > 0 ? labels.first(0) : labels, emissions.ratios, occupancy,
          result});
    if (!backward) return;

    parts_->add_outputs(view, occupancy, emissions.ratios, parameters, result);
    for (size_t a = 0; a < actions; ++a) {
      const Node& node = model_.graph[model_.first[a]];
      if (node.op != Op::Param) continue;
      for (const Episode& episode : local)
        result.gradient[node.index()] +=
            (occupancy[episode.begin * actions + a] - first[a]) / parameters[node.index()];
    }
  };

  return parts_->rules->run(parameters, backward, pieces.size(), [&](const auto& walk) {
    std::vector parts(pieces.size(), nothing);
    parallel_for(pieces.size(), [&](size_t i) { run_piece(i, walk, parts[i]); });
    Result total = nothing;
    for (const Result& part : parts) {
      total.value += part.value;
      total.switches += part.switches;
      add(total.gradient, part.gradient);
      add(total.information, part.information);
      add(total.visits, part.visits);
    }
    return total;
  });
}

}  // namespace pilot
