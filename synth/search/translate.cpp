#include "synth/search/translate.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "lang/check/lowering.hpp"
#include "synth/fit/fit.hpp"

namespace pilot {
namespace {

using Kind = Token::Kind;
using Role = Parameter::Role;

double probability(const Token& chance) { return 1 / (1 + std::exp(-chance.threshold)); }

// A comparison of a feature with a constant or a hole; none for any other.
std::optional<Token> read_comparison(Lowering& lowering, FeaturePool& pool, const Expr& expr) {
  if (!expr.is_comparison() || expr.text == "==" || expr.text == "!=") return std::nullopt;
  const auto is_number = [&](const Expr& side) {
    return side.kind == Expr::Kind::Fit ||
           lowering.model.graph.constant_value(lowering.lower(side, {}).node).has_value();
  };
  const size_t side = is_number(expr.args[0]) ? 1 : 0;
  if (first_hole(expr.args[side]) != nullptr || is_number(expr.args[side])) return std::nullopt;
  const bool two_values = !is_number(expr.args[1 - side]);
  if (two_values && (first_hole(expr) != nullptr || expr.args.size() == 2)) return std::nullopt;
  if (expr.args.size() > 2 && !is_number(expr.args[2])) return std::nullopt;
  const Feature* feature =
      pool.adopt(two_values ? call_expr("-", {expr.args[0], expr.args[1]}) : expr.args[side]);
  if (feature->spread == 0) return std::nullopt;

  const auto amount = [&](const Expr& number, double otherwise) {
    if (number.kind == Expr::Kind::Fit && number.args.empty()) return otherwise;
    Value value = lowering.lower(number.kind == Expr::Kind::Fit ? number.args[0] : number, {});
    if (value.bare) {
      const bool has_unit = number.kind == Expr::Kind::Fit && !number.unit.text.empty();
      value = number_value(value.node, has_unit ? lowering.unit(number.unit)
                                                : lowering.lower(expr.args[side], {}).unit);
    }
    return *lowering.model.graph.constant_value(lowering.in_unit(value, feature->type().unit).id);
  };
  const double width = (first_hole(expr) != nullptr ? 0.3 : 0.01) * feature->spread;
  return test_token(feature, expr.text.starts_with('>') == (side == 0),
                    two_values ? 0 : amount(expr.args[1 - side], feature->centre),
                    expr.args.size() > 2 ? amount(expr.args[2], width) : width);
}

// Such as `gap_per_speed`.
std::string name_for(const Expr& expr) {
  if (expr.kind == Expr::Kind::Field) return name_for(expr.args[0]) + "_" + expr.text;
  if (expr.kind != Expr::Kind::Call) return expr.text;
  const std::map<std::string, std::string> words{
      {"+", "plus"}, {"-", "minus"}, {"*", "times"}, {"/", "per"}};
  if (words.contains(expr.text) && expr.args.size() == 2) {
    return name_for(expr.args[0]) + "_" + words.at(expr.text) + "_" + name_for(expr.args[1]);
  }
  std::string name = expr.text;
  for (const Expr& arg : expr.args) name += "_" + name_for(arg);
  return name;
}

class Speller {
 public:
  Speller(const Outline& outline, const Draft& draft, bool names_features, Answers& answers)
      : model_(outline.model()) {
    std::map<const Feature*, size_t> uses;
    std::vector<const Feature*> repeated;
    for (size_t site = 0; site < draft.sites.size() && names_features; ++site) {
      for (const Token& token : draft.sites[site]) {
        if (token.feature == nullptr || token.feature->function == nullptr ||
            model_.sites[site].in_declaration)
          continue;
        if (!token.is_balance() && ++uses[token.feature] == 2) repeated.push_back(token.feature);
      }
    }
    std::ranges::stable_sort(repeated, {}, &Feature::nodes);
    for (const Feature* feature : repeated) {
      const Expr value = spelt(feature, true);
      answers.lets.emplace_back(names_[feature] = fresh_name(name_for(value)), value);
    }
  }

  Expr spelt(const Clause& condition, bool by_name) const {
    using Parts = std::pair<Kind, std::vector<Expr>>;
    const auto closed = [](Parts parts) {
      // A chance reads best after the tests that it qualifies, and a plain condition before them.
      std::ranges::stable_sort(parts.second, {}, [](const Expr& part) {
        return part.is_call("chance") ? 2 : print(part).find(" soft ") != std::string::npos ? 1 : 0;
      });
      Expr whole = parts.second[0];
      for (size_t i = 1; i < parts.second.size(); ++i) {
        whole = call_expr(parts.first == Kind::And ? "and" : "or", {whole, parts.second[i]});
      }
      return whole;
    };
    return closed(fold(
        condition,
        [&](const Token& token, size_t) { return Parts{token.kind, {spelt(token, by_name)}}; },
        [&](Kind kind, const Parts& a, const Parts& b) {
          Parts both{kind, {}};
          for (const Parts* side : {&a, &b}) {
            for (const Expr& part : side->first == kind ? side->second : std::vector{closed(*side)})
              both.second.push_back(part);
          }
          return both;
        }));
  }

 private:
  std::string fresh_name(std::string stem) const {
    const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    if (stem.size() > 40 || !std::ranges::all_of(stem, in_name)) stem = "feature";
    std::string name = stem;
    const auto taken = [&] {
      return model_.find(name) != nullptr ||
             std::ranges::any_of(model_.program.statements,
                                 [&](const Statement& s) { return s.head.name.text == name; }) ||
             std::ranges::any_of(names_, [&](const auto& entry) { return entry.second == name; });
    };
    for (int count = 2; taken(); ++count) name = stem + "_" + std::to_string(count);
    return name;
  }

  Expr spelt(const Feature* feature, bool by_name) const {
    if (by_name && names_.contains(feature)) return name_expr(names_.at(feature));
    Expr expr = feature->expr();
    for (size_t i = 0; i < feature->arguments.size(); ++i)
      expr.args[i] = spelt(feature->arguments[i], by_name);
    return expr;
  }

  Expr spelt(const Token& token, bool by_name) const {
    if (token.kind == Kind::Chance) {
      // The log-odds held a short probability only to within rounding.
      const double p = probability(token);
      return call_expr("chance", {number_expr(roundest(p, [&](double r) {
                         return std::fabs(r - p) < 1e-6 * p * (1 - p);
                       }))});
    }
    if (!token.is_test()) return name_expr(token.kind == Kind::True ? "true" : "false");
    Expr test = spelt(token.feature, by_name);
    if (token.kind == Kind::Compare) {
      const std::string unit = token.feature->type().unit.text();
      test = call_expr(
          token.above != token.when_missing ? ">" : "<",
          token.is_balance() && test.is_call("-")
              ? std::vector{test.args[0], test.args[1], number_expr(token.width, unit)}
              : std::vector{test, number_expr(token.threshold, unit),
                            number_expr(token.width, token.feature->converted ? unit : "")});
    }
    const bool denied = token.kind == Kind::Flag ? !token.above : token.when_missing;
    return denied ? call_expr("not", {test}) : test;
  }

  const Model& model_;
  std::map<const Feature*, std::string> names_;
};

}  // namespace

Clause read_condition(Lowering& lowering, FeaturePool& pool, const Expr& expr) {
  lowering.spent = 0;
  if (expr.is_call("not")) {
    Clause opposite = negated(read_condition(lowering, pool, expr.args[0]));
    for (Token& token : opposite)
      token.when_missing = token.when_missing && token.feature->has_missing;
    return opposite;
  }
  if (expr.is_call("and") || expr.is_call("or")) {
    Clause first = read_condition(lowering, pool, expr.args[0]);
    return joined(expr.text == "and" ? Kind::And : Kind::Or, std::move(first),
                  read_condition(lowering, pool, expr.args[1]));
  }
  if (const auto comparison = read_comparison(lowering, pool, expr)) return {*comparison};
  if (const Expr* hole = first_hole(expr)) {
    if (expr.is_call("chance") && hole == expr.args.data()) {
      return {chance_token(hole->args.empty() ? 0.1 : literal_value(hole->args[0]).value_or(0.1))};
    }
    throw UserError(
        hole->span,
        "in what a `??` starts from, a `?` can only be a threshold, a `soft` or a chance");
  }
  const auto known = lowering.model.graph.constant_value(lowering.lower(expr, {}).truth().p);
  if (known)
    return {*known == 0 || *known == 1 ? constant_token(*known == 1) : chance_token(*known)};
  return {test_token(pool.adopt(expr), true)};
}

size_t Realized::add_parameter(Role role, double value, std::optional<NodeId> anchor) {
  model.parameters.push_back({.role = role, .start = value, .anchor = anchor});
  values.push_back(value);
  return values.size() - 1;
}

Realized::Realized(Lowering& lowering, const Outline& outline, const Draft& draft,
                   std::vector<double> sketch_values)
    : values(std::move(sketch_values)) {
  std::map<const Feature*, Value> features;
  for (const Clause& condition : draft.sites) {
    for (const Token& token : condition) {
      lowering.spent = 0;
      if (token.feature == nullptr) continue;
      Value& value = features[token.feature] = lowering.lower(token.feature->expr(), {});
      if (!token.feature->is_flag())
        value.node = lowering.in_unit(value, token.feature->type().unit).id;
    }
  }
  model = lowering.model;
  model.rules.clear();
  const auto parameter = [&](size_t index) {
    return Term{&model.graph, model.graph.leaf(Op::Param, index)};
  };

  std::vector<std::pair<Token, size_t>> comparisons;
  const auto truth_at = [&](size_t site, size_t place) -> Truth {
    const Token& token = draft.sites[site][place];
    if (token.kind == Kind::True || token.kind == Kind::False) {
      return truth_of({&model.graph, model.graph.constant(token.kind == Kind::True ? 1 : 0)});
    }
    if (token.kind == Kind::Flag)
      return token.above ? features[token.feature].truth()
                         : negation(features[token.feature].truth());
    const auto [index, fresh] = parameter_at_.try_emplace({site, place});
    if (token.kind == Kind::Chance) {
      if (fresh) index->second = add_parameter(Role::Probability, probability(token));
      return truth_of(parameter(index->second));
    }
    const Term x{&model.graph, features[token.feature].node};
    const auto tied = std::ranges::find_if(
        comparisons, [&](const auto& known) { return known.first.tied_to(token); });
    if (tied != comparisons.end()) {
      index->second = tied->second;
    } else {
      index->second = add_parameter(Role::Threshold, token.threshold, x.id);
      add_parameter(Role::Softness, token.width, x.id);
      comparisons.emplace_back(token, index->second);
    }
    const Term excess =
        (token.is_balance() ? x : x - parameter(index->second)) / parameter(index->second + 1);
    const Truth truth = soft_truth(token.above != token.when_missing ? excess : -excess);
    return token.when_missing ? negation(truth) : truth;
  };

  for (const size_t index : draft.order) {
    const Assembled assembled = outline.assemble(index, draft.sites);
    if (is_constant(assembled.condition, false)) continue;
    Rule& rule = model.rules.emplace_back(lowering.model.rules[index]);
    rule.fires = fold(
        assembled.condition,
        [&](const Token&, size_t place) {
          const Assembled::Origin& origin = assembled.origins[place];
          const Truth truth =
              origin.site == SIZE_MAX ? origin.given : truth_at(origin.site, origin.place);
          return origin.negated ? negation(truth) : truth;
        },
        [&](Kind kind, Truth a, Truth b) {
          return (kind == Kind::And ? conjunction : disjunction)(model.graph, a, b);
        });
  }
}

void Realized::update(Draft& draft, std::span<const double> fitted) const {
  for (const auto& [where, index] : parameter_at_) {
    Token& token = draft.sites[where.first][where.second];
    if (token.kind == Kind::Chance) {
      token = chance_token(fitted[index]);
    } else {
      token.threshold = fitted[index];
      token.width = fitted[index + 1];
    }
  }
}

void answer_sites(const Outline& outline, const Draft& draft, bool open, Answers& answers) {
  const Model& model = outline.model();
  const Speller speller(outline, draft, !open, answers);
  for (size_t site = 0; site < draft.sites.size(); ++site) {
    if (open && model.sites[site].kind != Site::Kind::Condition) continue;
    const Expr condition = speller.spelt(draft.sites[site], !model.sites[site].in_declaration);
    answers.holes[model.sites[site].key] =
        open ? Expr{.kind = Expr::Kind::Search, .args = {condition}} : condition;
  }
  answers.order = draft.order;
  for (size_t rule = 0; rule < model.rules.size() && !open; ++rule) {
    if (is_constant(outline.assemble(rule, draft.sites).condition, false))
      answers.dropped.insert(rule);
  }
}

}  // namespace pilot
