#include "synth/analysis/explanation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "lang/edit/reopen.hpp"
#include "lang/syntax/rates.hpp"
#include "runtime/eval/evaluate.hpp"
#include "runtime/eval/parallel.hpp"
#include "runtime/infer/ages.hpp"
#include "runtime/metrics/figures.hpp"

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

// Tells the same rule in a policy and in its reopened form.
size_t rule_number(const Model& model, const Rule& rule) {
  const auto before = std::span(model.program.statements).first(rule.statement);
  return static_cast<size_t>(std::ranges::count(before, Keyword::Rule, &Statement::keyword));
}

class Estimator {
 public:
  Estimator(const Model& policy, const Table& table, const Explanation& seen)
      : policy_(policy), open_(compile(reopen(policy.program, Reopen::SharedNumbers))) {
    // The pairs of a catch-all that never occur would cost the most, and say nothing.
    std::set<std::pair<size_t, size_t>> idle;
    for (const RuleUse& use : seen.rules) {
      for (const size_t i : use.line.rules) {
        if (use.line.catch_all && seen.hindsight.counts[i].fired < 0.01)
          idle.emplace(policy.rules[i].from, policy.rules[i].to);
      }
    }
    std::erase_if(open_.rules, [&](const Rule& rule) {
      return is_catch_all(open_.program.statements[rule.statement]) &&
             idle.contains({rule.from, rule.to});
    });
    intervals_ = intervals(open_, table);
    for (const Statement& statement : open_.program.statements)
      each_expr(statement, [&](const Expr& expr) { find_factors(expr); });
  }

  void add_to(Explanation& result) const {
    std::map<size_t, const Rule*> opened;
    for (const Line& line : lines_of(open_))
      opened[rule_number(open_, line.first(open_))] = &line.first(open_);
    for (RuleUse& use : result.rules) {
      if (!use.line.catch_all)
        add_rule(*opened.at(rule_number(policy_, use.line.first(policy_))), use.estimates);
    }
    for (const Output& output : open_.outputs) {
      for (size_t a = 0; a < output.observations.size(); ++a)
        add_observation(output, output.observations[a], result.actions[a].estimates);
    }
  }

 private:
  void find_factors(const Expr& expr) {
    for (const Factor& factor : factors_of(open_.program, expr))
      factors_[factor.number->span.begin] = factor;
    for (const Expr& arg : expr.args) find_factors(arg);
  }

  std::vector<size_t> parameters_under(NodeId root) const {
    std::vector<size_t> found;
    for (const NodeId id : open_.graph.needed(std::array{root})) {
      if (open_.graph[id].op == Op::Param) found.push_back(open_.graph[id].index());
    }
    return found;
  }

  Estimate estimate(size_t parameter, Kind kind, std::string of, const Unit& unit) const {
    const std::string& written = open_.parameters[parameter].unit;
    return {kind, std::move(of), intervals_[parameter], written.empty() ? unit.text() : written};
  }

  void add_rule(const Rule& rule, std::vector<Estimate>& estimates) const {
    std::vector<size_t> rest = parameters_under(rule.fires.p);
    for (const Comparison& comparison : rule.comparisons) {
      const auto& sides = comparison.expr.args;
      const std::string of = print(sides[sides[0].kind == Expr::Kind::Fit ? 1 : 0]);
      const auto take = [&](NodeId node, Kind kind) {
        for (const size_t parameter : parameters_under(node)) {
          if (std::erase(rest, parameter) > 0)
            estimates.push_back(estimate(parameter, kind, of, comparison.unit));
        }
      };
      take(comparison.left, Kind::Threshold);
      take(comparison.right, Kind::Threshold);
      if (comparison.soft) take(*comparison.soft, Kind::Softness);
    }
    for (const size_t parameter : rest) {
      constexpr std::array kinds{Kind::Rate,       Kind::Doubling, Kind::Halving,
                                 Kind::Multiplier, Kind::Exponent, Kind::Chance};
      const auto found = factors_.find(open_.parameters[parameter].key.offset);
      const Factor factor = found == factors_.end() ? Factor() : found->second;
      estimates.push_back(estimate(parameter, kinds[static_cast<size_t>(factor.kind)],
                                   factor.of == nullptr ? "" : print(*factor.of), {}));
    }
  }

  void add_observation(const Output& output, const Observation& law,
                       std::vector<Estimate>& estimates) const {
    for (size_t i = 0; i < law.arguments.size(); ++i) {
      const std::string& name = law.argument_names[i];
      const bool has_unit = name == "mean" || name == "sd" || name == "scale";
      for (const size_t parameter : parameters_under(law.arguments[i])) {
        estimates.push_back(estimate(parameter, Kind::Argument, name + " of " + output.name,
                                     has_unit ? output.unit : Unit()));
      }
    }
  }

  const Model& policy_;
  Model open_;
  std::vector<Interval> intervals_;
  std::map<size_t, Factor> factors_;  // by where their numbers stand
};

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
  if (expr.text == "==" || expr.text == "!=" || (left && right)) return std::nullopt;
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
  if (result.log_likelihood && std::isfinite(*result.log_likelihood)) {
    try {
      Estimator(policy, table, result).add_to(result);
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
