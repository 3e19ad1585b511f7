#include "synth/objective/likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "lang/ir/derive.hpp"
#include "runtime/eval/parallel.hpp"
#include "runtime/infer/chain.hpp"
#include "runtime/infer/replay.hpp"
#include "synth/objective/emission.hpp"

namespace pilot {
namespace {

void add(std::vector<double>& sum, const std::vector<double>& part) {
  std::ranges::transform(sum, part, sum.begin(), std::plus());
}

}  // namespace

Likelihood::Likelihood(const Model& model, const Table& table, double leak, double label_noise)
    : model_(model),
      table_(table),
      leak_(leak),
      label_noise_(label_noise),
      read_(model.parameters.size()) {
  const Graph& graph = model.graph;
  std::vector<NodeId> roots;
  for (const Rule& rule : model.rules) roots.insert(roots.end(), {rule.fires.p, rule.fires.q});
  roots.insert(roots.end(), model.evidence.begin(), model.evidence.end());

  const std::vector<bool> varies = graph.depends_on(Op::Param);
  std::set<NodeId> frontier(roots.begin(), roots.end());
  for (const NodeId id : graph.needed(roots)) {
    if (graph[id].op == Op::Param) read_[graph[id].index()] = true;
    if (varies[id]) frontier.insert(graph[id].arguments().begin(), graph[id].arguments().end());
  }
  for (const NodeId id : model.first) {
    if (graph[id].op == Op::Param) read_[graph[id].index()] = true;
  }
  std::erase_if(frontier, [&](NodeId id) { return varies[id] || graph[id].op == Op::Const; });
  std::vector<NodeId> cut;
  std::ranges::copy_if(frontier, std::back_inserter(cut),
                       [&](NodeId id) { return graph[id].op != Op::Column; });
  fixed_ = evaluate(graph, cut, table);
  for (const Series& column : fixed_) columns_.push_back(column.data());
  for (const NodeId id : frontier) {
    if (graph[id].op != Op::Column) continue;
    cut.push_back(id);
    columns_.push_back(table.columns[graph[id].index()].data());
  }
  formula_ = slice(graph, roots, cut);

  std::vector<Weighted> sum;
  for (size_t i = 0; i < roots.size(); ++i) {
    const NodeId root = formula_.roots[i];
    sum.push_back({i < 2 * model.rules.size() ? formula_.graph.apply(Op::Log, root) : root,
                   formula_.graph.leaf(Op::Column, columns_.size() + i)});
  }
  for (const auto& [parameter, slope] : gradient(formula_.graph, sum, Inputs::Any)) {
    slope_of_.push_back(parameter);
    slopes_.push_back(slope);
  }
}

Likelihood::Result Likelihood::run_piece(std::span<const Episode> episodes,
                                         std::span<const double> parameters, bool backward) const {
  const size_t actions = model_.actions.size();
  const size_t rules = model_.rules.size();
  const size_t origin = episodes.front().begin;
  std::vector<Episode> local;
  for (const Episode& episode : episodes)
    local.push_back({.begin = episode.begin - origin, .end = episode.end - origin});
  View view(columns_, local);
  for (const double*& column : view.columns) column += origin;
  const size_t frames = view.frames();
  const std::vector<Series> values = evaluate(formula_.graph, formula_.roots, view, parameters);

  Result result{0, Series(parameters.size()), Series(parameters.size()), Series(actions)};
  Series emission(frames * actions);
  for (size_t t = 0; t < frames; ++t) {
    const std::span row(&emission[t * actions], actions);
    for (size_t a = 0; a < model_.evidence.size(); ++a) row[a] = values[2 * rules + a][t];
    result.value += to_emission(row, label_at(table_, origin + t), label_noise_);
  }

  const std::vector<double> first = first_probabilities(model_, parameters);
  Chain<double>::Restart restart{0, model_.start.has_value(), 0,
                                 model_.start ? Series(actions) : first};
  if (model_.start) restart.belief[*model_.start] = 1;
  std::vector<Series> weights(values.size(), Series(backward ? frames : 0));
  Series occupancy(backward ? frames * actions : 0);
  Series openings(actions);
  std::vector<Edge<double>> edges(rules);
  for (const Episode& episode : local) {
    const size_t at = episode.begin;
    for (size_t r = 0; r < rules; ++r) {
      edges[r] = {static_cast<uint32_t>(model_.rules[r].from),
                  static_cast<uint32_t>(model_.rules[r].to),
                  &values[2 * r][at],
                  &values[2 * r + 1][at],
                  backward ? &weights[2 * r][at] : nullptr,
                  backward ? &weights[2 * r + 1][at] : nullptr};
    }
    const Chain<double> chain{actions,
                              episode.frames(),
                              edges,
                              {&restart, 1},
                              &emission[at * actions],
                              leak_,
                              backward ? &occupancy[at * actions] : nullptr};
    result.value += forward_backward(chain, backward);
    for (size_t r = 0; r < rules && backward; ++r) {
      if (edges[r].from != edges[r].to)
        result.switches += std::accumulate(edges[r].fired, edges[r].fired + episode.frames(), 0.0);
    }
    for (size_t a = 0; a < actions && backward; ++a)
      openings[a] += occupancy[at * actions + a] - first[a];
  }
  if (!backward) return result;

  for (size_t t = 0; t < frames; ++t) {
    for (size_t a = 0; a < actions; ++a) result.visits[a] += occupancy[t * actions + a];
    // An action that cannot have made the frame has weight only where the frame is no evidence.
    for (size_t a = 0; a < model_.evidence.size(); ++a) {
      if (std::isfinite(values[2 * rules + a][t]))
        weights[2 * rules + a][t] = occupancy[t * actions + a];
    }
  }
  for (size_t a = 0; a < actions; ++a) {
    const Node& node = model_.graph[model_.first[a]];
    if (node.op == Op::Param)
      result.gradient[node.index()] += openings[a] / parameters[node.index()];
  }
  for (const Series& weight : weights) view.columns.push_back(weight.data());
  std::vector<Result> parts(piece_count(view),
                            Result{0, Series(parameters.size()), Series(parameters.size())});
  evaluate_blocks(formula_.graph, slopes_, view, parameters,
                  [&](size_t piece, size_t, size_t count, auto slopes) {
                    for (size_t k = 0; k < slopes.size(); ++k) {
                      double sum = 0;
                      double squares = 0;
                      for (const double slope : std::span(slopes[k], count)) {
                        sum += std::fabs(slope) < 1e150 ? slope : 0;
                        squares += std::fabs(slope) < 1e150 ? slope * slope : 0;
                      }
                      parts[piece].gradient[slope_of_[k]] += sum;
                      parts[piece].information[slope_of_[k]] += squares;
                    }
                  });
  for (const Result& part : parts) {
    add(result.gradient, part.gradient);
    add(result.information, part.information);
  }
  return result;
}

Likelihood::Result Likelihood::run(std::span<const double> parameters, bool backward) const {
  const auto pieces = pieces_of(table_.episodes);
  std::vector<Result> parts(pieces.size());
  parallel_for(pieces.size(),
               [&](size_t i) { parts[i] = run_piece(pieces[i], parameters, backward); });
  Result total = std::move(parts[0]);
  for (const Result& part : std::span(parts).subspan(1)) {
    total.value += part.value;
    total.switches += part.switches;
    add(total.gradient, part.gradient);
    add(total.information, part.information);
    add(total.visits, part.visits);
  }
  return total;
}

}  // namespace pilot
