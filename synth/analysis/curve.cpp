#include "synth/analysis/curve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "runtime/metrics/visits.hpp"

namespace pilot {
namespace {

// About `count` places, spread evenly by weight, in rising order.
std::vector<size_t> drawn(size_t places, auto weight, double count) {
  double total = 0;
  for (size_t t = 0; t < places; ++t) total += weight(t);
  const double step = total / count;
  std::vector<size_t> draws;
  double owed = step / 2;
  for (size_t t = 0; t < places && total > 0.01; ++t) {
    for (owed += weight(t); owed >= step; owed -= step) draws.push_back(t);
  }
  return draws;
}

// A sample of the finite values, in rising order.
Series sample_of(const Occasions& tries, double Hindsight::Count::* weight) {
  const auto finite = [&](size_t t) {
    return std::isfinite(tries.values[t]) ? tries.counts[t].*weight : 0.0;
  };
  Series sample;
  for (const size_t t : drawn(tries.values.size(), finite, 4000)) sample.push_back(tries.values[t]);
  std::ranges::sort(sample);
  return sample;
}

// The scale takes in the bulk of the tries, the firings and the thresholds, and as much again on
// either side. Ratios have such long tails that all the data would squeeze the turn to nothing.
void set_range(const Occasions& tries, Curve& curve) {
  double least = infinity;
  double most = -infinity;
  for (size_t t = 0; t < tries.values.size(); ++t) {
    if (!std::isfinite(tries.values[t]) || tries.counts[t].tried < 0.01) continue;
    least = std::min(least, tries.values[t]);
    most = std::max(most, tries.values[t]);
  }
  const Series all = sample_of(tries, &Hindsight::Count::tried);
  const Series firings = sample_of(tries, &Hindsight::Count::fired);
  Series core{quantile_of(all, 0.3), quantile_of(all, 0.7), quantile_of(firings, 0.05),
              quantile_of(firings, 0.95)};
  for (const double threshold : curve.quantity.thresholds)
    core.push_back(std::min(std::max(threshold, least), most));
  std::erase_if(core, [](double value) { return !std::isfinite(value); });
  if (core.empty()) return;
  const auto [low, high] = std::ranges::minmax(core);
  const double reach = high > low ? high - low : infinity;
  curve.low = std::max(least, low - reach);
  curve.high = std::min(most, high + reach);
}

// Fewer firings get fewer bins, so that each says something.
Series edges_of(const Curve& curve, double firings) {
  const double count =
      curve.quantity.flag ? 2 : std::clamp(std::round(2 * std::sqrt(firings)), 8.0, 20.0);
  const double width = (curve.high - curve.low) / count;
  Series edges{curve.low, curve.high};
  for (const double threshold : curve.quantity.thresholds) {
    if (threshold > curve.low && threshold < curve.high) edges.push_back(threshold);
  }
  const Series fixed = edges;
  for (int i = 1; i < count; ++i) {
    const double edge = curve.low + i * width;
    if (std::ranges::none_of(fixed, [&](double at) { return std::fabs(at - edge) < width / 2; }))
      edges.push_back(edge);
  }
  std::ranges::sort(edges);
  return edges;
}

// Each that has too few tries joins its neighbour, unless a threshold lies between.
void join_sparse_bins(Curve& curve, double fewest) {
  std::vector<Curve::Bin> joined;
  for (const Curve::Bin& bin : curve.bins) {
    const auto parts = [&](double at) { return at >= joined.back().high && at <= bin.low; };
    if (joined.empty() || std::ranges::any_of(curve.quantity.thresholds, parts) ||
        (joined.back().tried >= fewest && (bin.tried >= fewest || &bin != &curve.bins.back()))) {
      joined.push_back(bin);
      continue;
    }
    joined.back() += bin;
    joined.back().value += bin.value;
    joined.back().high = bin.high;
  }
  curve.bins = std::move(joined);
}

void fill_bins(const Occasions& tries, const Series& edges, Curve& curve) {
  for (size_t i = 1; i < edges.size(); ++i) curve.bins.push_back({{}, edges[i - 1], edges[i]});
  double total = 0;
  for (size_t t = 0; t < tries.values.size(); ++t) {
    const double value = tries.values[t];
    const double tried = tries.counts[t].tried;
    total += tried;
    if (!(value >= curve.low && value <= curve.high)) {
      curve.outside += tried;
      continue;
    }
    // A value on a threshold belongs to the side where `>` or `<` fails.
    const auto end = curve.quantity.measure.above
                         ? std::lower_bound(edges.begin() + 1, edges.end() - 1, value)
                         : std::upper_bound(edges.begin() + 1, edges.end() - 1, value);
    Curve::Bin& bin = curve.bins[static_cast<size_t>(end - edges.begin() - 1)];
    bin += tries.counts[t];
    bin.value += tried * value;
  }
  curve.outside /= total;
  std::erase_if(curve.bins, [](const Curve::Bin& bin) { return bin.tried < 0.5; });
  if (!curve.quantity.flag)
    join_sparse_bins(curve, std::min(total / 30, std::max(30.0, total / 300)));
  for (Curve::Bin& bin : curve.bins) bin.value /= bin.tried;
}

// The measure's node, then the largest parts of the root that do not follow from its present value.
std::vector<NodeId> inputs_of(const Graph& graph, NodeId root, NodeId measure) {
  std::set<NodeId> varied{measure};
  std::set<NodeId> held;
  for (const NodeId id : graph.needed(std::array{root}, std::array{measure})) {
    const auto arguments = graph[id].arguments();
    const auto varies = [&](NodeId argument) { return varied.contains(argument); };
    if (!is_pointwise(graph[id].op) || std::ranges::none_of(arguments, varies)) continue;
    varied.insert(id);
    std::ranges::remove_copy_if(arguments, std::inserter(held, held.end()), varies);
  }
  if (!varied.contains(root)) return {};
  std::vector<NodeId> inputs{measure};
  inputs.insert(inputs.end(), held.begin(), held.end());
  return inputs;
}

// The partial dependence, over a sample of the tries.
void add_line(const Model& model, const View& view, const Hindsight::Trials& trials, NodeId fires,
              Curve& curve) {
  const Measure& measure = curve.quantity.measure;
  const std::vector<NodeId> inputs = inputs_of(model.graph, fires, measure.node);
  const std::vector<size_t> frames =
      drawn(view.frames(), [&](size_t t) { return trials.fired[t] + trials.passed[t]; }, 400);
  if (inputs.empty() || frames.empty()) return;
  std::vector<NodeId> read = inputs;
  read[0] = measure.less.value_or(measure.node);
  std::vector<Series> columns(read.size(), Series(frames.size()));
  evaluate_blocks(model.graph, read, view, {}, [&](size_t, size_t begin, size_t size, auto values) {
    for (auto at = std::ranges::lower_bound(frames, begin); at != frames.end(); ++at) {
      if (*at >= begin + size) break;
      for (size_t i = 0; i < read.size(); ++i)
        columns[i][static_cast<size_t>(at - frames.begin())] = values[i][*at - begin];
    }
  });
  const Series origins = measure.less ? columns[0] : Series(frames.size());

  constexpr int steps = 80;
  Series values;
  for (int i = 0; i <= steps; ++i)
    values.push_back(std::lerp(curve.low, curve.high, 1.0 * i / steps));
  for (const double threshold : curve.quantity.thresholds) {
    for (const double share : {1e-6, 1e-3, 4e-3}) {
      for (const double side : {-share, share})
        values.push_back(
            std::clamp(threshold + side * (curve.high - curve.low), curve.low, curve.high));
    }
  }
  std::ranges::sort(values);
  const Formula rule = slice(model.graph, std::array{fires}, inputs);
  const Episode sample{.end = frames.size()};
  std::vector<const double*> places;
  for (const Series& column : columns) places.push_back(column.data());
  for (const double value : values) {
    for (size_t i = 0; i < frames.size(); ++i) columns[0][i] = origins[i] + value / measure.scale;
    const Series chances = evaluate(rule.graph, rule.roots, View(places, {&sample, 1}))[0];
    const double mean = std::reduce(chances.begin(), chances.end()) / double(chances.size());
    if (std::isfinite(mean)) curve.line.push_back({value, mean});
  }
}

}  // namespace

std::optional<Curve> curve_of(const Model& model, const Table& table, const Explanation& seen,
                              size_t rule, const Quantity& quantity) {
  const RuleUse& use = seen.rules[rule];
  const Occasions tries(model, table, seen, use.line.rules[0], {.truth = {quantity.measure.node}},
                        quantity.measure);
  Curve curve{quantity};
  set_range(tries, curve);
  if (!(curve.high - curve.low > 1e-12 * std::fabs(curve.low)) ||
      !std::isnormal(curve.high - curve.low))
    return std::nullopt;
  fill_bins(tries, edges_of(curve, use.fired), curve);
  if (curve.bins.empty()) return std::nullopt;
  const Rule& first = use.line.first(model);
  if (!quantity.flag)
    add_line(model, seen.view(table), seen.hindsight.trials[first.statement], first.fires.p, curve);
  for (const Estimate& estimate : use.estimates) {
    const bool threshold =
        estimate.kind == Estimate::Kind::Threshold || estimate.kind == Estimate::Kind::Gap;
    if (threshold && estimate.of == quantity.measure.text && estimate.unit == quantity.unit)
      curve.thresholds.push_back(estimate);
  }
  return curve;
}

}  // namespace pilot
