#include "synth/analysis/estimates.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "lang/edit/reopen.hpp"
#include "lang/syntax/rates.hpp"
#include "synth/analysis/stability.hpp"

namespace pilot {
namespace {

using Kind = Estimate::Kind;

// As the policy has it, before its numbers were opened.
Expr closed(Expr expr) {
  if (expr.kind == Expr::Kind::Fit)
    return number_expr(*literal_value(expr.args[0]), expr.unit.text);
  for (Expr& arg : expr.args) arg = closed(std::move(arg));
  return expr;
}

// A step is the inverse of a slope, and it is the slope whose error is even. If that may be 0, the
// step has no bound.
Interval as_step(Interval step) {
  const double error = std::log(step.high / step.best);
  if (!std::isfinite(error)) return step;
  step.low = step.best / (1 + error);
  step.high = error < 1 ? step.best / (1 - error) : infinity;
  return step;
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
    result.sample = intervals_.sample;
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
    for (const Expr& arg : expr.args) {
      find_factors(arg);
      if (arg.kind != Expr::Kind::Fit) continue;
      if (expr.is_call("+") || expr.is_call("-") || expr.is_call("exp"))
        terms_[arg.span.begin] = "";
      if (expr.is_call("*") || expr.is_call("if"))
        terms_[arg.span.begin] = print(closed(expr.args[&arg == expr.args.data() ? 1 : 0]));
    }
  }

  std::vector<size_t> parameters_under(NodeId root) const {
    std::vector<size_t> found;
    for (const NodeId id : open_.graph.needed(std::array{root})) {
      if (open_.graph[id].op == Op::Param) found.push_back(open_.graph[id].index());
    }
    return found;
  }

  // `whole` names the sum that the number may turn out to be a part of.
  Estimate estimate(size_t parameter, Kind kind, std::string of, const Unit& unit,
                    const std::string& whole) const {
    const Parameter& number = open_.parameters[parameter];
    Estimate made{kind, std::move(of), intervals_.by_parameter[parameter], number.unit};
    if (const auto term = terms_.find(number.key.offset); term != terms_.end() && !whole.empty()) {
      made.kind = term->second.empty() ? Kind::Constant : Kind::Coefficient;
      made.of = term->second.empty() ? whole : term->second + " in " + whole;
    }
    // A part of a sum need not have the unit of the whole.
    if (made.unit.empty() && made.kind == kind) made.unit = unit.text();
    if (kind == Kind::Doubling || kind == Kind::Halving) made.interval = as_step(made.interval);
    return made;
  }

  void add_rule(const Rule& rule, std::vector<Estimate>& estimates) const {
    std::vector<size_t> rest = parameters_under(rule.fires.p);
    for (const Comparison& comparison : rule.comparisons) {
      const auto& sides = comparison.expr.args;
      const auto text = [&](size_t side) { return print(closed(sides[side])); };
      const auto take = [&](NodeId node, Kind kind, size_t side) {
        for (const size_t parameter : parameters_under(node)) {
          if (std::erase(rest, parameter) == 0) continue;
          estimates.push_back(estimate(parameter, kind,
                                       text(sides[0].kind == Expr::Kind::Fit ? 1 : 0),
                                       comparison.unit, text(side)));
        }
      };
      take(comparison.left, Kind::Threshold, 0);
      take(comparison.right, Kind::Threshold, 1);
      if (comparison.soft) take(*comparison.soft, Kind::Softness, 2);
    }
    for (const size_t parameter : rest) {
      constexpr std::array kinds{Kind::Rate,       Kind::Doubling, Kind::Halving,
                                 Kind::Multiplier, Kind::Exponent, Kind::Chance};
      const auto found = factors_.find(open_.parameters[parameter].key.offset);
      const Factor factor = found == factors_.end() ? Factor() : found->second;
      const Kind kind = kinds[static_cast<size_t>(factor.kind)];
      estimates.push_back(estimate(parameter, kind,
                                   factor.of == nullptr ? "" : print(core_of(closed(*factor.of))),
                                   {}, kind == Kind::Chance ? "the chance" : ""));
    }
  }

  void add_observation(const Output& output, const Observation& law,
                       std::vector<Estimate>& estimates) const {
    for (size_t i = 0; i < law.arguments.size(); ++i) {
      const std::string& name = law.argument_names[i];
      const bool has_unit = name == "mean" || name == "sd" || name == "scale";
      const std::string of = name + " of " + output.name;
      for (const size_t parameter : parameters_under(law.arguments[i]))
        estimates.push_back(
            estimate(parameter, Kind::Argument, of, has_unit ? output.unit : Unit(), of));
    }
  }

  const Model& policy_;
  Model open_;
  Intervals intervals_;
  std::map<size_t, Factor> factors_;     // by where their numbers stand
  std::map<size_t, std::string> terms_;  // likewise: what a number in a sum multiplies, if anything
};

}  // namespace

void add_estimates(const Model& policy, const Table& table, Explanation& result) {
  Estimator(policy, table, result).add_to(result);
}

}  // namespace pilot
