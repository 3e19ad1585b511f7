#include "synth/analysis/quantities.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lang/syntax/rates.hpp"
#include "synth/analysis/stability.hpp"

namespace pilot {
namespace {

// By the text of what they vary with.
using Factors = std::map<std::string, Factor>;

void find_factors(const Program& program, const Expr& expr, Factors& found) {
  using enum Factor::Kind;
  for (const Factor& factor : factors_of(program, expr)) {
    if (factor.kind == Doubling || factor.kind == Halving || factor.kind == Power)
      found.emplace(print(core_of(*factor.of)), factor);
  }
  if (!expr.is_call("and") && !expr.is_call("or") && !expr.is_call("not")) return;
  for (const Expr& arg : expr.args) find_factors(program, arg, found);
}

// No program can spell it, so it is free.
std::string name_for(const std::string& text) { return "factor " + text; }

void add(std::vector<Quantity>& all, Quantity next) {
  const auto same = std::ranges::find_if(all, [&](const Quantity& one) {
    return one.measure.node == next.measure.node && one.measure.less == next.measure.less &&
           one.unit == next.unit;
  });
  if (same == all.end()) return all.push_back(std::move(next));
  for (const double threshold : next.thresholds) {
    if (std::ranges::count(same->thresholds, threshold) == 0) same->thresholds.push_back(threshold);
  }
}

}  // namespace

Quantities::Quantities(const Model& policy, const Explanation& seen) {
  std::vector<Factors> factors(seen.rules.size());
  Factors all;
  for (size_t i = 0; i < factors.size(); ++i) {
    const Statement& rule = policy.program.statements[seen.rules[i].line.first(policy).statement];
    find_factors(policy.program, rule.head.values[0], factors[i]);
    all.insert(factors[i].begin(), factors[i].end());
  }
  Program program = policy.program;
  for (const auto& [text, factor] : all) {
    const Expr& expr = core_of(*factor.of);
    program.statements.push_back({.keyword = Keyword::Let,
                                  .head = {.name = {name_for(text), expr.span}, .values = {expr}},
                                  .span = expr.span});
  }
  model = all.empty() ? policy : compile_policy(program);

  for (size_t i = 0; i < factors.size(); ++i) {
    std::vector<Quantity>& own = by_rule.emplace_back();
    for (const Comparison& comparison : seen.rules[i].line.first(model).comparisons) {
      if (model.graph.constant_value(comparison.truth.p)) continue;
      if (const auto measure = measure_of(model, comparison)) {
        add(own, {*measure, comparison.shown.text(),
                  std::isfinite(measure->threshold) ? Series{measure->threshold} : Series()});
      } else {
        add(own, {{.text = print(comparison.expr), .node = comparison.truth.p}, "", {}, true});
      }
    }
    for (const auto& [text, factor] : factors[i]) {
      const NamedValue& value = *model.find(name_for(text));
      if (model.graph.constant_value(value.node)) continue;
      // In the unit of the step, as the rule speaks of it.
      const auto step = Unit::try_parse(factor.number->unit.text);
      const bool converts = step && !step->dimensionless() && step->same_dimension(value.unit);
      const Unit& unit = converts ? *step : value.unit;
      add(own, {{.text = text, .node = value.node, .scale = value.unit.in(unit)}, unit.text()});
    }
  }
}

std::vector<size_t> busiest_rules(const Explanation& seen) {
  std::vector<size_t> order(seen.rules.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t i) { return seen.rules[i].fired; });
  return order;
}

}  // namespace pilot
