#include "synth/search/realize.hpp"

#include "lang/check/statements.hpp"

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

OpenPolicy::OpenPolicy(const Outline& outline, const Candidate& candidate) {
  const std::unique_ptr<Lowering> sketch = check(outline.model().program);
  Scope scope;
  Style style;
  style.number = [&](const Token& token, double Token::* which, const Shown& shown) {
    const size_t index = sketch->add_parameter({token.tie, 0, which == &Token::width});
    sketch->model.parameters[index].start = shown.value;
    numbers_[index] = {token.tie, which, shown.to_location};
    Value& hole = scope.locals[std::to_string(index)] =
        number_value(sketch->model.graph.leaf(Op::Param, index), sketch->unit({shown.unit}));
    hole.parameter = index;
    return name_expr(std::to_string(index));
  };
  model = realized(*sketch, outline, candidate, style, scope);
}

void OpenPolicy::put(std::span<const double> parameters, Candidate& candidate) const {
  for (const auto& [index, number] : numbers_) {
    for (Clause& condition : candidate.sites) {
      for (Token& token : condition) {
        if (token.tie != number.tie) continue;
        token.*number.which = number.from_shown(parameters[index]);
        token.location = std::clamp(token.location, token.least, token.most);
      }
    }
  }
}

}  // namespace pilot
