#include "synth/search/realize.hpp"

#include <algorithm>
#include <cmath>

#include "lang/check/statements.hpp"
#include "runtime/infer/replay.hpp"
#include "synth/fit/fit.hpp"

namespace pilot {

Model realized(Lowering& sketch, const Outline& outline, const Candidate& candidate,
               const Style& style, const Scope& scope) {
  const auto truth = [&](const auto& self, const Skeleton& part) -> Truth {
    sketch.spent = 0;
    using Kind = Skeleton::Kind;
    if (part.kind == Kind::Given) return part.given;
    if (part.kind == Kind::Site)
      return sketch.lower(spelt(candidate.sites[part.site], style), scope).truth();
    const Truth first = self(self, part.parts[0]);
    if (part.kind == Kind::Not) return negation(first);
    const Truth second = self(self, part.parts[1]);
    return (part.kind == Kind::And ? conjunction : disjunction)(sketch.model.graph, first, second);
  };
  std::vector<Rule> rules;
  for (const size_t index : outline.order(candidate)) {
    Rule& rule = rules.emplace_back(sketch.model.rules[index]);
    rule.fires = truth(truth, rule.skeleton);
  }
  Model model = sketch.model;
  model.rules = std::move(rules);
  return model;
}

double fit_exactly(const Outline& outline, Style style, const Table& table, double label_noise,
                   const Effort& effort, Candidate& candidate, std::vector<double>& values) {
  struct Number {
    Tie tie = 0;
    double Token::* which = nullptr;
    Shown shown;
  };
  // Each number becomes a hole, whose parameter follows the sketch's own.
  const std::unique_ptr<Lowering> sketch = check(outline.model().program);
  std::map<size_t, Number> numbers;
  Scope scope;
  style.number = [&](const Token& token, double Token::* which, const Shown& shown) {
    const size_t index = sketch->add_parameter({token.tie, 0, which == &Token::width});
    numbers[index] = {token.tie, which, shown};
    Value& hole = scope.locals[std::to_string(index)] =
        number_value(sketch->model.graph.leaf(Op::Param, index), sketch->unit({shown.unit}));
    hole.parameter = index;
    return name_expr(std::to_string(index));
  };
  const Model model = realized(*sketch, outline, candidate, style, scope);
  std::vector<double> start = values;
  for (const auto& entry : numbers) start.push_back(entry.second.shown.value);

  NumberFit fit(model, table, start, impossible_switch, label_noise);
  const double before = fit.objective();
  candidate.fit = fit.improve(effort);
  std::copy_n(fit.values.begin(), values.size(), values.begin());
  const std::vector<double> steps = fit.step_sizes();
  for (const auto& [i, number] : numbers) {
    const double best = fit.values[i];
    const double round =
        round_within(best, std::min(steps[i] * fit.stretch(i, best) / 2, std::fabs(best) / 4));
    for (Clause& condition : candidate.sites) {
      for (Token& token : condition) {
        if (token.tie != number.tie) continue;
        token.*number.which = number.shown.to_location(round);
        token.location = std::clamp(token.location, token.least, token.most);
      }
    }
  }
  return candidate.fit - before;
}

}  // namespace pilot
