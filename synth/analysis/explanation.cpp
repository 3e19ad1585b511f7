#include "synth/analysis/explanation.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "lang/edit/reopen.hpp"
#include "runtime/eval/evaluate.hpp"
#include "runtime/eval/parallel.hpp"
#include "runtime/metrics/figures.hpp"

namespace pilot {
namespace {

using Kind = Estimate::Kind;

void find_what_can_happen(const Model& policy, Explanation& result) {
  std::vector<bool> ended(policy.actions.size());
  for (size_t i = 0; i < policy.rules.size(); ++i) {
    const Rule& rule = policy.rules[i];
    result.rules[i].can_fire = !ended[rule.from];
    if (!ended[rule.from] && rule.to != rule.from) result.actions[rule.from].can_leave = true;
    if (policy.graph.constant_value(rule.fires.q) == 0) ended[rule.from] = true;
  }
  for (size_t a = 0; a < policy.actions.size(); ++a)
    result.actions[a].reachable = policy.start ? a == *policy.start : result.replay.first[a] > 0;
  for (size_t round = 0; round < policy.actions.size(); ++round) {
    for (size_t i = 0; i < policy.rules.size(); ++i) {
      if (result.rules[i].can_fire && result.actions[policy.rules[i].from].reachable)
        result.actions[policy.rules[i].to].reachable = true;
    }
  }
  for (size_t i = 0; i < policy.rules.size(); ++i)
    result.rules[i].can_fire &= result.actions[policy.rules[i].from].reachable;
}

void count_rule(const Model& policy, const Table& table, size_t i, Explanation& result) {
  RuleUse& use = result.rules[i];
  for (size_t t = 0; t < table.frames(); ++t) {
    const double tried = double{result.hindsight.fired[i][t]} + result.hindsight.passed[i][t];
    use.tried += tried;
    use.fired += result.hindsight.fired[i][t];
    use.predicted += tried * result.replay.fires[i][t];
  }
  const bool constant = policy.graph.constant_value(policy.rules[i].fires.p).has_value();
  if (!result.log_likelihood || !std::isfinite(*result.log_likelihood) || constant ||
      use.tried < 0.5)
    return;
  use.gain = *result.log_likelihood -
             joint_log_likelihood(policy, table, result.replay, i, use.fired / use.tried);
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
      for (size_t i = 0; !last && !known && i < policy.rules.size(); ++i) {
        const Rule& rule = policy.rules[i];
        if (rule.from != rule.to) result.actions[rule.from].visits += seen.fired[i][t + 1];
      }
    }
  }
}

// The nearest values on either side of a certain threshold, where the rule was likely tried.
Interval gap_around(const Measure& measure, const Series& values, const Series& holds,
                    const Hindsight& seen, size_t rule) {
  Interval gap{measure.threshold, -infinity, infinity};
  for (size_t t = 0; t < values.size(); ++t) {
    if (seen.fired[rule][t] + seen.passed[rule][t] < 0.5) continue;
    if ((holds[t] != 0) == measure.above) {
      gap.high = std::fmin(gap.high, values[t]);
    } else {
      gap.low = std::fmax(gap.low, values[t]);
    }
  }
  return gap;
}

void add_gaps(const Model& policy, const Table& table, size_t i, Explanation& result) {
  for (const Comparison& comparison : policy.rules[i].comparisons) {
    const auto measure = measure_of(policy, comparison);
    if (!measure || measure->less || comparison.soft || result.rules[i].tried < 0.5) continue;
    const Series holds = evaluate(policy.graph, std::array{comparison.truth.p}, table)[0];
    result.rules[i].estimates.push_back(
        {Kind::Gap, measure->text,
         gap_around(*measure, measure->values(policy, table), holds, result.hindsight, i),
         comparison.shown.text()});
  }
}

class Estimator {
 public:
  Estimator(const Model& policy, const Table& table)
      : policy_(policy),
        open_(compile(reopen(policy.program, Reopen::Numbers))),
        intervals_(intervals(open_, table)) {}

  void add_to(Explanation& result) const {
    // Opening `chance(0)` brings back a rule that the policy has dropped.
    auto open = open_.rules.begin();
    for (size_t i = 0; i < policy_.rules.size(); ++i, ++open) {
      open = std::find_if(open, open_.rules.end(), [&](const Rule& rule) {
        return key(open_, rule) == key(policy_, policy_.rules[i]);
      });
      add_rule(*open, result.rules[i].estimates);
    }
    for (const Output& output : open_.outputs) {
      for (size_t a = 0; a < output.observations.size(); ++a)
        add_observation(output, output.observations[a], result.actions[a].estimates);
    }
  }

 private:
  static std::array<size_t, 3> key(const Model& model, const Rule& rule) {
    const auto before = std::span(model.program.statements).first(rule.statement);
    return {rule.from, rule.to,
            static_cast<size_t>(std::ranges::count(before, Keyword::Rule, &Statement::keyword))};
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
    for (const size_t parameter : rest)
      estimates.push_back(estimate(parameter, Kind::Chance, "", {}));
  }

  void add_observation(const Output& output, const Observation& law,
                       std::vector<Estimate>& estimates) const {
    static const std::map<std::string, std::vector<std::string>> names{
        {"student_t", {"mean", "scale", "df"}},
        {"lognormal", {"log_mean", "log_sd"}},
        {"von_mises", {"mean", "concentration"}},
        {"bernoulli", {"p"}}};
    const std::vector<std::string> usual{"mean", "sd", "zero_chance"};
    for (size_t i = 0; i < law.arguments.size(); ++i) {
      const std::string& name = (names.contains(law.family) ? names.at(law.family) : usual)[i];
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
};

}  // namespace

Series Measure::values(const Model& policy, const Table& table) const {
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
  Explanation result{.replay = replay(policy, table)};
  result.hindsight = hindsight(policy, table, result.replay);
  result.labelled = std::ranges::any_of(table.labels, [](int8_t a) { return a != unlabelled; });
  result.rules.resize(policy.rules.size());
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
      Estimator(policy, table).add_to(result);
    } catch (const UserError& error) {
      result.notes.push_back(std::string("There are no intervals, as the numbers cannot be "
                                         "reopened: ") +
                             error.what());
    }
  }
  parallel_for(policy.rules.size(), [&](size_t i) {
    count_rule(policy, table, i, result);
    add_gaps(policy, table, i, result);
  });
  return result;
}

}  // namespace pilot
