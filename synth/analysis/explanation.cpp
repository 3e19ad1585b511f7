#include "synth/analysis/explanation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "lang/syntax/rates.hpp"
#include "runtime/eval/evaluate.hpp"
#include "runtime/eval/parallel.hpp"
#include "runtime/infer/ages.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/analysis/estimates.hpp"

namespace pilot {
namespace {

using Kind = Estimate::Kind;

void find_what_can_happen(const Model& policy, Explanation& result) {
  std::vector<bool> ended(policy.actions.size());
  std::vector<bool> tried(policy.rules.size());
  for (size_t i = 0; i < policy.rules.size(); ++i) {
    const Rule& rule = policy.rules[i];
    tried[i] = !ended[rule.from];
    if (!ended[rule.from] && rule.to != rule.from) result.actions[rule.from].can_leave = true;
    if (policy.graph.constant_value(rule.fires.q) == 0) ended[rule.from] = true;
  }
  for (size_t a = 0; a < policy.actions.size(); ++a)
    result.actions[a].reachable = policy.start ? a == *policy.start : result.replay.first[a] > 0;
  for (size_t round = 0; round < policy.actions.size(); ++round) {
    for (size_t i = 0; i < policy.rules.size(); ++i) {
      if (tried[i] && result.actions[policy.rules[i].from].reachable)
        result.actions[policy.rules[i].to].reachable = true;
    }
  }
  for (RuleUse& use : result.rules) {
    use.can_fire = std::ranges::any_of(use.line.rules, [&](size_t i) {
      return tried[i] && result.actions[policy.rules[i].from].reachable;
    });
  }
}

// Per frame, or per unit of time.
bool is_constant_rate(const Model& policy, const Rule& rule) {
  const std::vector<Factor> factors =
      factors_of(policy.program, policy.program.statements[rule.statement].head.values[0]);
  return policy.graph.constant_value(rule.fires.p) ||
         (factors.size() == 1 && factors[0].kind == Factor::Kind::Base);
}

void count_rule(const Model& policy, const Table& table, const Explanation& seen, RuleUse& use) {
  Hindsight::Count trials;
  std::optional<size_t> from;
  for (const size_t i : use.line.rules) {
    trials += seen.hindsight.counts[i];
    // A frame counts once, however many of the line's rules were tried on it.
    if (std::exchange(from, policy.rules[i].from) != policy.rules[i].from)
      use.tried += seen.hindsight.counts[i].tried;
  }
  use.fired = trials.fired;
  use.predicted = trials.predicted;
  const bool constant = is_constant_rate(policy, use.line.first(policy));
  if (!seen.log_likelihood || !std::isfinite(*seen.log_likelihood) || constant || use.tried < 0.5)
    return;
  Replay flat = seen.replay;
  for (const size_t i : use.line.rules) flat.hold(i, trials.fired / trials.tried);
  use.gain = *seen.log_likelihood - joint_log_likelihood(policy, table, flat);
}

// A visit ends where a rule leads elsewhere, at a labelled switch, or with the episode.
void count_actions(const Model& policy, const Table& table, Explanation& result) {
  const Hindsight& seen = result.hindsight;
  for (const Episode& episode : table.episodes) {
    for (size_t t = episode.begin; t < episode.end; ++t) {
      for (size_t a = 0; a < policy.actions.size(); ++a)
        result.actions[a].frames += seen.beliefs.at(t)[a];
      const bool last = t + 1 == episode.end;
      const bool known = !last && result.labelled && table.labels[t] != unlabelled &&
                         table.labels[t + 1] != unlabelled;
      if (last || (known && table.labels[t] != table.labels[t + 1])) {
        for (size_t a = 0; a < policy.actions.size(); ++a)
          result.actions[a].visits += seen.beliefs.at(t)[a];
      }
      for (size_t a = 0; !last && !known && a < policy.actions.size(); ++a)
        result.actions[a].visits += seen.left[(t + 1) * policy.actions.size() + a];
    }
  }
}

// Inference passes over the rules on a frame whose label they make impossible. A rule that is only
// a frame early or late would then seem never to be used.
void count_forbidden(const Model& policy, const Table& table, Explanation& result) {
  if (result.hindsight.impossible_switches == 0) return;
  const Replay& replay = result.replay;
  std::vector<double> by_rule(policy.rules.size());
  for (const auto [t, from, to] : forbidden_steps(policy, table, replay)) {
    if (from != to) ++result.forbidden[{from, to}];
    for (const Rule& rule : std::ranges::equal_range(policy.rules, from, {}, &Rule::from)) {
      const auto place = static_cast<size_t>(&rule - policy.rules.data());
      const double fired = rule.to == to ? 1 : 0;
      result.hindsight.counts[place] += {1, fired, replay.fires[place][t]};
      by_rule[place] += fired;
      if (Hindsight::Trials& trials = result.hindsight.trials[rule.statement];
          !trials.fired.empty())
        ++(fired > 0 ? trials.fired : trials.passed)[t];
      if (fired > 0) break;
    }
  }
  for (RuleUse& use : result.rules) {
    for (const size_t i : use.line.rules) use.forbidden += by_rule[i];
  }
}

// The nearest values on either side of a certain threshold, where the rule was likely tried.
Interval gap_around(const Measure& measure, const Occasions& tries) {
  Interval gap{measure.threshold, -infinity, infinity};
  for (size_t i = 0; i < tries.values.size(); ++i) {
    if (tries.counts[i].tried < 0.5) continue;
    if ((tries.holds[i] != 0) == measure.above) {
      gap.high = std::fmin(gap.high, tries.values[i]);
    } else {
      gap.low = std::fmax(gap.low, tries.values[i]);
    }
  }
  return gap;
}

void add_gaps(const Model& policy, const Table& table, const Explanation& seen, RuleUse& use) {
  for (const Comparison& comparison : use.line.first(policy).comparisons) {
    const auto measure = measure_of(policy, comparison);
    if (!measure || measure->less || comparison.soft || use.tried < 0.5) continue;
    const Occasions tries(policy, table, seen, use.line.rules[0], comparison, *measure);
    use.estimates.push_back(
        {Kind::Gap, measure->text, gap_around(*measure, tries), comparison.shown.text()});
  }
}

}  // namespace

std::vector<Line> lines_of(const Model& policy) {
  std::map<size_t, Line> written;
  for (size_t i = 0; i < policy.rules.size(); ++i) {
    const Rule& rule = policy.rules[i];
    Line& line = written[rule.statement];
    if (line.rules.empty())
      line = {{}, rule.from, rule.to, is_catch_all(policy.program.statements[rule.statement])};
    line.rules.push_back(i);
    if (line.from != rule.from) line.from.reset();
    if (line.to != rule.to) line.to.reset();
  }
  std::vector<Line> lines;
  lines.reserve(written.size());
  for (auto& entry : written) lines.push_back(std::move(entry.second));
  for (auto run = lines.begin(); run != lines.end();) {
    const auto end = std::ranges::find(run, lines.end(), std::optional<size_t>(), &Line::from);
    std::ranges::stable_sort(run, end, {}, &Line::from);
    run = end == lines.end() ? end : end + 1;
  }
  return lines;
}

View Explanation::view(const Table& table) const {
  View result(table);
  if (!ages.empty()) result.ages = ages.data();
  return result;
}

Occasions::Occasions(const Model& policy, const Table& table, const Explanation& seen, size_t rule,
                     const Comparison& comparison, const Measure& measure) {
  const Hindsight::Trials& trials = seen.hindsight.trials[policy.rules[rule].statement];
  const auto reads_frames = [&](NodeId id) {
    const Op op = policy.graph[id].op;
    return op == Op::Column || op == Op::First || is_temporal(op);
  };
  View view = seen.view(table);
  Series ages(trials.by_age.size());
  const Episode all_ages{.end = ages.size()};
  if (ages.empty() ||
      std::ranges::any_of(policy.graph.needed(std::array{comparison.truth.p}), reads_frames)) {
    for (size_t t = 0; t < table.frames(); ++t) {
      const double tried = double{trials.fired[t]} + trials.passed[t];
      counts.push_back({tried, trials.fired[t], tried * seen.replay.fires[rule][t]});
    }
  } else {
    std::iota(ages.begin(), ages.end(), 1);
    view.episodes = {&all_ages, 1};
    view.ages = ages.data();
    counts = trials.by_age;
  }
  values = measure.values(policy, view);
  holds = std::move(evaluate(policy.graph, std::array{comparison.truth.p}, view)[0]);
}

Series Measure::values(const Model& policy, const View& table) const {
  Graph graph = policy.graph;
  const NodeId root =
      graph.apply(Op::Mul, less ? graph.apply(Op::Sub, node, *less) : node, graph.constant(scale));
  return std::move(evaluate(graph, std::array{root}, table)[0]);
}

std::optional<Measure> measure_of(const Model& policy, const Comparison& comparison) {
  const Expr& expr = comparison.expr;
  const auto left = policy.graph.constant_value(comparison.left);
  const auto right = policy.graph.constant_value(comparison.right);
  if (!(expr.text.starts_with('<') || expr.text.starts_with('>')) || (left && right))
    return std::nullopt;
  const bool above = expr.text.starts_with('>');
  const double scale = comparison.unit.in(comparison.shown);
  if (right) return Measure{print(expr.args[0]), *right * scale, above, comparison.left, {}, scale};
  if (left) return Measure{print(expr.args[1]), *left, !above, comparison.right};
  return Measure{print(call_expr("-", {expr.args[0], expr.args[1]})), 0, above, comparison.left,
                 comparison.right};
}

Explanation explain(const Model& policy, const Table& table) {
  Explanation result{.replay =
                         averaged(policy, table, replay(policy, table), Given::OutputsAndLabels)};
  size_t oldest = 0;
  for (size_t a = 0; a < policy.actions.size(); ++a)
    oldest = std::max(oldest, policy.longest_dwell(a));
  if (oldest > 0) result.ages = median_ages(policy, table, {}, 0, oldest).likeliest;
  result.hindsight = hindsight(policy, table, result.replay);
  result.labelled = std::ranges::any_of(table.labels, [](int8_t a) { return a != unlabelled; });
  for (Line& line : lines_of(policy)) result.rules.push_back({std::move(line)});
  result.actions.resize(policy.actions.size());
  if (result.labelled || !policy.evidence.empty()) {
    result.log_likelihood = sum_over(table.episodes, [&](const Episode& episode) {
      const Series& parts = result.hindsight.beliefs.log_likelihood;
      return std::accumulate(&parts[episode.begin], parts.data() + episode.end, 0.0);
    });
  }
  find_what_can_happen(policy, result);
  count_actions(policy, table, result);
  count_forbidden(policy, table, result);
  if (result.log_likelihood && std::isfinite(*result.log_likelihood)) {
    try {
      add_estimates(policy, table, result);
    } catch (const UserError& error) {
      result.notes.push_back(std::string("There are no intervals, as the numbers cannot be "
                                         "reopened: ") +
                             error.what());
    }
  }
  parallel_for(result.rules.size(), [&](size_t i) {
    count_rule(policy, table, result, result.rules[i]);
    add_gaps(policy, table, result, result.rules[i]);
  });
  return result;
}

}  // namespace pilot
