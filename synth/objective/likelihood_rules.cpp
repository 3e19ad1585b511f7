#include "synth/objective/likelihood_rules.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "runtime/infer/chain.hpp"
#include "runtime/infer/inference.hpp"

namespace pilot {
namespace {

using Result = Likelihood::Result;

// One frame at the edge of a number's range must not swamp the rest.
double bounded(double slope) { return std::fabs(slope) < 1e150 ? slope : 0; }

FOR_EACH_WIDTH void add_frames(const double* slopes, size_t count, double& sum, double& squares) {
  sum += sum_of(count, [&](size_t t) { return bounded(slopes[t]); });
  squares += sum_of(count, [&](size_t t) { return bounded(slopes[t]) * bounded(slopes[t]); });
}

// The states of one frame count as one.
FOR_EACH_WIDTH void add_rows(const double* slopes, std::span<const uint32_t> ends, double& sum,
                             double& squares) {
  if (ends.size() == ends.back()) {
    add_frames(slopes, ends.size(), sum, squares);
    return;
  }
  size_t begin = 0;
  for (const uint32_t end : ends) {
    const double row = sum_of(end - begin, [&](size_t i) { return bounded(slopes[begin + i]); });
    sum += row;
    squares += row * row;
    begin = end;
  }
}

FOR_EACH_WIDTH double total_of(const Series& parts) {
  return sum_of(parts.size(), [&](size_t i) { return parts[i]; });
}

// Of Σ weight · log(root), where the weights are the columns from `first_weight` on.
WeightedSlopes log_slopes(Graph& graph, std::span<const NodeId> roots, size_t first_weight) {
  std::vector<Weighted> sum;
  for (const NodeId root : roots)
    sum.push_back({graph.apply(Op::Log, root), graph.leaf(Op::Column, first_weight + sum.size())});
  return {graph, sum};
}

// No rule reads `dwell`. One that reads no column either has one value and one count in all.
class PlainRules : public RuleLikelihood {
 public:
  PlainRules(const Model& model, Formula rules, size_t columns, double leak)
      : model_(model), graph_(std::move(rules.graph)), columns_(columns), leak_(leak) {
    std::vector<bool> varies(graph_.size());
    for (NodeId id = 0; id < graph_.size(); ++id) {
      const Op op = graph_[id].op;
      varies[id] =
          op == Op::Column || op == Op::First || is_temporal(op) ||
          std::ranges::any_of(graph_[id].arguments(), [&](NodeId arg) { return varies[arg]; });
    }
    // Rules with one condition share their values and counts.
    std::map<std::tuple<NodeId, NodeId, bool>, size_t> known;
    for (size_t r = 0; r < model.rules.size(); ++r) {
      const NodeId p = rules.roots[2 * r];
      const NodeId q = rules.roots[2 * r + 1];
      const bool switches = model.rules[r].from != model.rules[r].to;
      const bool constant = !varies[p] && !varies[q];
      Group& group = constant ? constant_ : varying_;
      const auto [place, fresh] = known.try_emplace({p, q, switches}, group.roots.size());
      places_.emplace_back(constant, place->second);
      if (!fresh) continue;
      if (switches) group.switching.push_back(group.roots.size());
      group.roots.insert(group.roots.end(), {p, q});
    }
    varying_.slopes = log_slopes(graph_, varying_.roots, columns);
    constant_.slopes = log_slopes(graph_, constant_.roots, columns);
  }

  Result run(std::span<const double> parameters, bool backward, size_t pieces,
             const EachPiece& each_piece) const override {
    const Episode one{.end = 1};
    const std::vector<Series> constants = evaluate(
        graph_, constant_.roots, View(std::vector<const double*>(), {&one, 1}), parameters);
    std::vector counts(pieces, Series(constants.size()));
    Result result = each_piece(
        [&](const Piece& piece) { run_piece(piece, parameters, constants, counts[piece.index]); });
    if (!backward) return result;
    for (const Series& part : std::span(counts).subspan(1))
      std::ranges::transform(counts[0], part, counts[0].begin(), std::plus());
    add_constant_slopes(counts[0], parameters, result);
    return result;
  }

 private:
  struct Group {
    std::vector<NodeId> roots;      // each condition's probability and complement
    std::vector<size_t> switching;  // the places there of those that lead to another action
    WeightedSlopes slopes;
  };

  std::vector<Chain<double>::Restart> restarts(const View& view,
                                               std::span<const double> parameters) const {
    Series first =
        model_.start ? Series(model_.actions.size()) : first_probabilities(model_, parameters);
    if (model_.start) first[*model_.start] = 1;
    std::vector<Chain<double>::Restart> all;
    for (const Episode& episode : view.episodes)
      all.push_back({episode.begin, model_.start.has_value(), 0, first});
    return all;
  }

  void run_piece(const Piece& piece, std::span<const double> parameters,
                 const std::vector<Series>& constants, Series& counts) const {
    const bool backward = !piece.occupancy.empty();
    const std::vector<Series> values = evaluate(graph_, varying_.roots, piece.view, parameters);
    std::vector weights(values.size(), Series(backward ? piece.view.frames() : 0));
    std::vector<Edge<double>> edges;
    for (const auto& [constant, at] : places_) {
      const Rule& rule = model_.rules[edges.size()];
      const std::vector<Series>& chances = constant ? constants : values;
      edges.push_back({static_cast<uint32_t>(rule.from), static_cast<uint32_t>(rule.to),
                       chances[at].data(), chances[at + 1].data(),
                       constant ? &counts[at] : weights[at].data(),
                       constant ? &counts[at + 1] : weights[at + 1].data(), constant});
    }
    const auto starts = restarts(piece.view, parameters);
    piece.result.value +=
        forward_backward(Chain<double>{model_.actions.size(), piece.view.frames(), edges, starts,
                                       piece.emission.data(), leak_, piece.occupancy.data()},
                         backward);
    if (!backward) return;
    for (const size_t at : varying_.switching) piece.result.switches += total_of(weights[at]);
    View view = piece.view;
    for (const Series& weight : weights) view.columns.push_back(weight.data());
    varying_.slopes.add(graph_, view, parameters, piece.result);
  }

  // Three frames stand for all. The first has the counts; the squares of the other two add up to
  // those of so many single firings and passes.
  void add_constant_slopes(const Series& counts, std::span<const double> parameters,
                           Result& result) const {
    for (const size_t at : constant_.switching) result.switches += counts[at];
    const Episode three{.end = 3};
    View view(std::vector<const double*>(columns_), {&three, 1});
    Series weights(3 * counts.size());
    for (size_t i = 0; i < counts.size(); ++i) {
      weights[3 * i] = counts[i];
      weights[3 * i + 1 + i % 2] = std::sqrt(counts[i]);
      view.columns.push_back(&weights[3 * i]);
    }
    const std::vector<Series> slopes = evaluate(graph_, constant_.slopes.nodes, view, parameters);
    for (size_t k = 0; k < slopes.size(); ++k) {
      double unused = 0;
      result.gradient[constant_.slopes.of[k]] += bounded(slopes[k][0]);
      add_frames(&slopes[k][1], 2, unused, result.information[constant_.slopes.of[k]]);
    }
  }

  const Model& model_;
  Graph graph_;
  size_t columns_;
  double leak_;
  Group varying_;
  Group constant_;
  std::vector<std::pair<bool, size_t>>
      places_;  // by rule: whether it is constant, and its first root
};

// Some rule reads `dwell`. Rules are tried only on the states that the labels leave possible.
class AgedRules : public RuleLikelihood {
 public:
  AgedRules(const Model& model, Formula rules, size_t columns, double leak)
      : model_(model), whole_(std::move(rules)), columns_(columns), leak_(leak) {
    Graph& graph = whole_.graph;
    std::vector<NodeId> roots = whole_.roots;
    auto own = std::span<const NodeId>(whole_.roots);
    for (size_t a = 0; a < model.actions.size(); ++a) {
      const auto count = static_cast<size_t>(2 * std::ranges::count(model.rules, a, &Rule::from));
      const WeightedSlopes& slopes =
          slopes_.emplace_back(log_slopes(graph, own.first(count), columns));
      roots.insert(roots.end(), slopes.nodes.begin(), slopes.nodes.end());
      own = own.subspan(count);
    }
    // What needs the whole episode becomes a column, between the pieces' own and the weights.
    std::ranges::copy_if(graph.needed(roots), std::back_inserter(over_time_), [&](NodeId id) {
      return is_temporal(graph[id].op) || graph[id].op == Op::First;
    });
    std::vector<NodeId> cut;
    for (size_t i = 0; i < columns + whole_.roots.size(); ++i)
      cut.push_back(graph.leaf(Op::Column, i));
    cut.insert(cut.begin() + static_cast<ptrdiff_t>(columns), over_time_.begin(), over_time_.end());
    pointwise_ = slice(graph, roots, cut);
    auto moved = pointwise_.roots.begin() + std::ssize(whole_.roots);
    for (WeightedSlopes& slopes : slopes_) {
      for (NodeId& id : slopes.nodes) id = *moved++;
    }
  }

  Result run(std::span<const double> parameters, bool backward, size_t /*pieces*/,
             const EachPiece& each_piece) const override {
    const size_t columns = columns_ + over_time_.size();
    const Transitions transitions(model_, pointwise_, columns, parameters,
                                  first_probabilities(model_, parameters));
    std::vector<StateFormula> slopes;
    for (size_t a = 0; a < slopes_.size() && backward; ++a)
      slopes.emplace_back(pointwise_.graph, slopes_[a].nodes, parameters, columns,
                          transitions.exits[a].oldest);
    return each_piece(
        [&](const Piece& piece) { run_piece(piece, parameters, transitions, slopes); });
  }

 private:
  void run_piece(const Piece& piece, std::span<const double> parameters,
                 const Transitions& transitions, std::span<const StateFormula> slopes) const {
    const size_t actions = model_.actions.size();
    const std::vector<Series> over_time =
        evaluate(whole_.graph, over_time_, piece.view, parameters);
    std::vector<const double*> columns = piece.view.columns;
    for (const Series& column : over_time) columns.push_back(column.data());
    Lattice lattice(transitions, columns, piece.view.episodes, piece.labels);
    const auto emit = [&](size_t t, double* out) {
      std::copy_n(&piece.emission[t * actions], actions, out);
    };
    Trellis<double> trellis(lattice, emit, leak_);
    const auto add_value = [&] {
      each_frame(lattice,
                 [&](size_t step, size_t) { piece.result.value += trellis.log_likelihoods[step]; });
    };
    if (slopes.empty()) {
      trellis.filter(add_value);
      return;
    }
    trellis.smooth(add_value, [&] {
      each_frame(lattice, [&](size_t step, size_t t) {
        std::copy_n(&trellis.probabilities[step * actions], actions, &piece.occupancy[t * actions]);
      });
      for (size_t a = 0; a < actions; ++a)
        add_slopes(a, slopes[a], lattice, trellis, columns, piece.result);
    });
  }

  void add_slopes(size_t action, const StateFormula& slopes, const Lattice& lattice,
                  const Trellis<double>& trellis, std::vector<const double*> columns,
                  Result& result) const {
    const Transitions::Exits& exits = lattice.rules.exits[action];
    for (size_t r = exits.first_rule; r < exits.first_rule + exits.targets.size(); ++r) {
      columns.insert(columns.end(), {trellis.fired[r].data(), trellis.passed[r].data()});
      if (model_.rules[r].to != action) result.switches += total_of(trellis.fired[r]);
    }
    const std::vector<size_t>& of = slopes_[action].of;
    slopes.evaluate(
        lattice.states[action], lattice.frames, columns, [&](size_t, auto ends, auto values) {
          for (size_t k = 0; k < of.size(); ++k)
            add_rows(values[k], ends, result.gradient[of[k]], result.information[of[k]]);
        });
  }

  const Model& model_;
  Formula whole_;
  size_t columns_;
  double leak_;
  std::vector<NodeId> over_time_;  // in `whole_`
  Formula pointwise_;
  std::vector<WeightedSlopes> slopes_;  // by action, in `pointwise_`
};

}  // namespace

WeightedSlopes::WeightedSlopes(Graph& graph, std::span<const Weighted> sum) {
  for (const auto& [parameter, slope] : gradient(graph, sum, Inputs::Any)) {
    of.push_back(parameter);
    nodes.push_back(slope);
  }
}

void WeightedSlopes::add(const Graph& graph, const View& view, std::span<const double> parameters,
                         Result& result) const {
  if (nodes.empty()) return;
  std::vector sums(piece_count(view), Series(2 * nodes.size()));
  evaluate_blocks(graph, nodes, view, parameters,
                  [&](size_t piece, size_t, size_t count, auto slopes) {
                    for (size_t k = 0; k < nodes.size(); ++k)
                      add_frames(slopes[k], count, sums[piece][2 * k], sums[piece][2 * k + 1]);
                  });
  for (const Series& part : sums) {
    for (size_t k = 0; k < nodes.size(); ++k) {
      result.gradient[of[k]] += part[2 * k];
      result.information[of[k]] += part[2 * k + 1];
    }
  }
}

std::unique_ptr<RuleLikelihood> RuleLikelihood::of(const Model& model, Formula rules,
                                                   size_t columns, double leak) {
  if (model.reads_dwell())
    return std::make_unique<AgedRules>(model, std::move(rules), columns, leak);
  return std::make_unique<PlainRules>(model, std::move(rules), columns, leak);
}

}  // namespace pilot
