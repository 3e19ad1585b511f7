#include "synth/analysis/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/eval/evaluate.hpp"

namespace pilot {

std::vector<size_t> busiest_rules(const Explanation& seen) {
  std::vector<size_t> order(seen.rules.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return seen.rules[i].fired; });
  return order;
}

Timelines::Timelines(const Model& policy, const Table& table, const Explanation& seen)
    : action_count_(policy.actions.size()) {
  const auto add_track = [&](std::string name, const Beliefs& beliefs) {
    track_names.push_back(std::move(name));
    std::vector<int8_t>& track = tracks_.emplace_back(table.frames());
    for (size_t t = 0; t < track.size(); ++t) track[t] = static_cast<int8_t>(beliefs.likeliest(t));
  };
  if (seen.labelled) {
    track_names.emplace_back("labels");
    tracks_.push_back(table.labels);
  }
  if (!policy.evidence.empty())
    add_track("given the outputs", infer(policy, table, seen.replay, Mode::Smooth));
  add_track("rules alone", infer(policy, table, seen.replay, Mode::Policy));

  constexpr size_t most_traces = 4;
  for (const Output& output : policy.outputs) {
    if (traces_.size() == most_traces) return;
    add_trace(output.name, output.unit, evaluate(policy.graph, std::array{output.value}, table)[0]);
  }
  for (const size_t rule : busiest_rules(seen)) {
    for (const Comparison& comparison : seen.rules[rule].line.first(policy).comparisons) {
      if (traces_.size() + 1 >= most_traces) return;
      if (const auto measure = measure_of(policy, comparison))
        add_trace(measure->text, comparison.shown, measure->values(policy, seen.view(table)));
    }
  }
}

void Timelines::add_trace(const std::string& name, const Unit& unit, Series values) {
  const std::string title = unit.text().empty() ? name : name + " [" + unit.text() + "]";
  if (std::ranges::count(trace_names, title) > 0) return;
  trace_names.push_back(title);
  traces_.push_back(std::move(values));
}

Timelines::Strip Timelines::strip(const Episode& episode, size_t steps) const {
  const auto start = [&](size_t step) { return episode.begin + step * episode.frames() / steps; };
  Strip result;
  std::vector<size_t> counts(action_count_);
  for (const std::vector<int8_t>& track : tracks_) {
    std::vector<int8_t>& commonest = result.actions.emplace_back(steps);
    for (size_t step = 0; step < steps; ++step) {
      std::ranges::fill(counts, 0);
      for (size_t t = start(step); t < start(step + 1); ++t) {
        if (track[t] != unlabelled) ++counts[static_cast<uint8_t>(track[t])];
      }
      const auto most = std::ranges::max_element(counts);
      commonest[step] = *most == 0 ? unlabelled : static_cast<int8_t>(most - counts.begin());
    }
  }
  for (const Series& trace : traces_) {
    std::vector<Span>& spans = result.values.emplace_back(steps);
    for (size_t step = 0; step < steps; ++step) {
      for (size_t t = start(step); t < start(step + 1); ++t) {
        if (!std::isfinite(trace[t])) continue;
        spans[step] = {std::fmin(spans[step].low, trace[t]), std::fmax(spans[step].high, trace[t])};
      }
    }
  }
  double known = 0;
  double alike = 0;
  for (size_t t = episode.begin; t < episode.end; ++t) {
    known += tracks_.front()[t] != unlabelled ? 1 : 0;
    alike += tracks_.front()[t] == tracks_.back()[t] ? 1 : 0;
  }
  if (tracks_.size() > 1 && known > 0) result.agreement = alike / known;
  return result;
}

}  // namespace pilot
