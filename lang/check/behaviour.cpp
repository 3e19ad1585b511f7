// How an episode starts, how actions show in the outputs, and the rules.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "lang/check/families.hpp"
#include "lang/check/statements.hpp"

namespace pilot {
namespace {

bool is_star(const Item& item) { return item.name.text == "*"; }

std::vector<size_t> matching_actions(const Model& model, const Item& item) {
  if (!is_star(item)) return {action_index(model, item.name)};
  std::vector<size_t> all(model.actions.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

void lower_first_weights(Lowering& lowering, const Statement& statement) {
  Model& model = lowering.model;
  std::ranges::fill(model.first, lowering.constant(0).id);
  double total = 0;
  for (const Item& item : statement.items) {
    if (item.values.empty()) {
      throw UserError(item.name.span,
                      "give each action a probability, as in `start A = 0.7, B = 0.3`");
    }
    const Value value = lowering.number(lowering.lower(item.values[0], {}));
    NodeId& weight = model.first[action_index(model, item.name)];
    if (model.graph.constant_value(weight) != 0)
      throw UserError(item.name.span, "this stands twice");
    weight = lowering.in_unit(value, {}).id;
    lowering.cast(value, Parameter::Role::Probability);
    const double known =
        value.parameter ? missing_value : model.graph.constant_value(weight).value_or(-1);
    if (!value.parameter && !(known >= 0)) {
      throw UserError(value.span, "this must be a constant probability");
    }
    total += known;
  }
  if (std::fabs(total - 1) > 0.02) {
    throw UserError(statement.span, fmt::format("the probabilities add up to {:g}, not 1", total));
  }
}

size_t output_index(const Model& model, const Word& name) {
  std::vector<std::string> known;
  for (const Output& output : model.outputs) known.push_back(output.name);
  // The last of that name, since the program's own hides a library's.
  const auto found = std::find(known.rbegin(), known.rend(), name.text);
  if (found != known.rend()) return static_cast<size_t>(known.rend() - found) - 1;
  throw UserError(name.span,
                  fmt::format("`{}` is not an output{}", name.text, suggestion(name.text, known)));
}

// An action with a missing parameter cannot have made the frame, unless that holds for all.
void sum_evidence(Lowering& lowering) {
  Model& model = lowering.model;
  const Term one = lowering.constant(1);
  std::vector<std::optional<Term>> sums(model.actions.size());
  std::vector<Term> possible(model.actions.size(), one);
  for (const Output& output : model.outputs) {
    if (output.observations.empty()) continue;
    Term any_usable = lowering.constant(0);
    for (const Observation& law : output.observations) {
      any_usable = any_usable(Op::Max, lowering.term(law.usable));
    }
    const Term counts = lowering.term(output.value)(Op::IsMissing).pick(0.0, any_usable);
    for (size_t action = 0; action < sums.size(); ++action) {
      const Observation& law = output.observations[action];
      const Term density = lowering.term(law.log_density);
      const Term valid = lowering.term(law.in_support) * density(Op::Equal, density);
      const Term part =
          counts.pick(lowering.term(law.usable).pick(valid, 0.0).pick(density, -infinity), 0.0);
      sums[action] = sums[action] ? *sums[action] + part : part;
      possible[action] = possible[action] * counts.pick(lowering.term(law.usable), 1.0);
    }
  }
  if (!sums[0]) return;
  Term any_possible = lowering.constant(0);
  for (const Term action : possible) any_possible = any_possible(Op::Max, action);
  for (const auto& sum : sums) model.evidence.push_back(any_possible.pick(*sum, 0.0).id);
}

class RuleExpansion {
 public:
  explicit RuleExpansion(Lowering& lowering) : lowering_(lowering), model_(lowering.model) {}

  void add(size_t index) {
    const Statement& statement = model_.program.statements[index];
    const Expr& condition = statement.head.values[0];
    const bool has_holes = first_hole(condition) != nullptr;
    const auto pairs = uncovered_pairs(statement);
    if (pairs.empty() && has_holes) {
      throw UserError(statement.span, "earlier rules cover all the pairs that this one matches");
    }
    Value value;
    if (!has_holes) value = lower(condition, 0);
    for (const auto& [from, to] : pairs) {
      if (has_holes) value = lower(condition, pair_copy(from, to));
      if (model_.graph.constant_value(value.truth().p) == 0 && !has_holes) continue;
      lowering_.spend(1 + value.size, statement.span);
      Rule rule{from, to, value.truth(), index, print(condition), {}, value.size, value.skeleton};
      for (const size_t i : value.comparisons) rule.comparisons.push_back(lowering_.comparisons[i]);
      model_.rules.push_back(std::move(rule));
    }
  }

 private:
  using Pair = std::pair<size_t, size_t>;

  Value lower(const Expr& condition, size_t copy) {
    return lowering_.condition(lowering_.lower(condition, {.copy = copy, .statement = true}));
  }

  std::string name(Pair pair) const {
    return model_.actions[pair.first].name + " -> " + model_.actions[pair.second].name;
  }

  std::vector<Pair> uncovered_pairs(const Statement& statement) {
    const Item& source = statement.items[0];
    const Item& target = statement.items[1];
    const bool starred = is_star(source) || is_star(target);
    const bool forbids = statement.head.values[0] == name_expr("false");
    std::vector<Pair> pairs;
    std::vector<std::string> skipped;
    std::optional<Pair> too_late;
    for (const size_t from : matching_actions(model_, source)) {
      for (const size_t to : matching_actions(model_, target)) {
        if (starred && from == to) continue;
        const auto [entry, fresh] = opened_by_star_.try_emplace({from, to}, starred && !forbids);
        if (!fresh && entry->second && !too_late) too_late = entry->first;
        if (fresh || !starred) {
          pairs.emplace_back(from, to);
        } else {
          skipped.push_back(name(entry->first));
        }
      }
    }
    lowering_.spend(skipped.size(), statement.span);
    if (forbids && too_late && (!starred || pairs.empty()) &&
        !(is_star(source) && is_star(target))) {
      throw UserError(statement.span, fmt::format("this comes too late: an earlier `*` took {}; "
                                                  "move it above that rule",
                                                  name(*too_late)));
    }
    if (!skipped.empty()) {
      model_.notes.push_back(fmt::format("line {}: `*` skips {}, which earlier rules cover",
                                         statement.span.line(), fmt::join(skipped, ", ")));
    }
    return pairs;
  }

  Lowering& lowering_;
  Model& model_;
  std::map<Pair, bool> opened_by_star_;  // for each covered pair
};

}  // namespace

size_t action_index(const Model& model, const Word& name) {
  const auto found = std::ranges::find(model.actions, name.text, &Action::name);
  if (found != model.actions.end()) return static_cast<size_t>(found - model.actions.begin());
  std::vector<std::string> known;
  for (const Action& action : model.actions) known.push_back(action.name);
  throw UserError(name.span,
                  fmt::format("unknown action `{}`{}", name.text, suggestion(name.text, known)));
}

void lower_start(Lowering& lowering) {
  Model& model = lowering.model;
  model.first.assign(model.actions.size(), lowering.constant(1).id);
  bool seen = false;
  for (const Statement& statement : model.program.statements) {
    if (statement.keyword != Keyword::Start) continue;
    if (std::exchange(seen, true))
      throw UserError(statement.span, "a program has only one `start`");
    const Item& item = statement.items[0];
    if (item.name.text == "?") {
      for (size_t action = 0; action < model.actions.size(); ++action) {
        const size_t index = lowering.add_parameter(
            {offset_of(item.name.span, item.name.span.begin), action_copy(action)});
        model.parameters[index].role = Parameter::Role::Probability;
        model.first[action] = model.graph.leaf(Op::Param, index);
      }
    } else if (statement.items.size() == 1 && item.values.empty()) {
      model.start = action_index(model, item.name);
    } else {
      lower_first_weights(lowering, statement);
    }
  }
}

void lower_observations(Lowering& lowering) {
  Model& model = lowering.model;
  std::map<size_t, Span> observed;
  for (const Statement& statement : model.program.statements) {
    if (statement.keyword != Keyword::Observe) continue;
    const size_t index = output_index(model, statement.head.name);
    observed.emplace(index, statement.head.name.span);
    Output& output = model.outputs[index];
    output.observations.resize(model.actions.size());
    for (const Item& item : statement.items) {
      for (const size_t action : matching_actions(model, item)) {
        if (!output.observations[action].family.empty()) {
          throw UserError(item.name.span, fmt::format("`{}` is already observed under {}",
                                                      output.name, model.actions[action].name));
        }
        output.observations[action] =
            lower_distribution(lowering, statement.head.values[0],
                               {.copy = action_copy(action), .statement = true}, action, index);
      }
    }
  }
  for (const auto& [index, span] : observed) {
    for (size_t action = 0; action < model.actions.size(); ++action) {
      if (!model.outputs[index].observations[action].family.empty()) continue;
      throw UserError(span,
                      fmt::format("`{}` must be observed under every action, but is not under {}",
                                  model.outputs[index].name, model.actions[action].name));
    }
  }
  model.noise_count = model.outputs.size() * noise_per_output;
  sum_evidence(lowering);
}

void lower_rules(Lowering& lowering) {
  RuleExpansion expansion(lowering);
  const auto& statements = lowering.model.program.statements;
  for (size_t index = 0; index < statements.size(); ++index) {
    if (statements[index].keyword == Keyword::Rule) expansion.add(index);
  }
  std::ranges::stable_sort(lowering.model.rules, {}, &Rule::from);
}

}  // namespace pilot
