#include "synth/search/read.hpp"

#include <cmath>
#include <numbers>

#include "lang/check/lowering.hpp"
#include "lang/syntax/rates.hpp"
#include "synth/random.hpp"

namespace pilot {
namespace {

using Kind = Token::Kind;

class Reader {
 public:
  Reader(Lowering& lowering, FeaturePool& pool, std::optional<double> step, size_t target)
      : lowering_(lowering),
        graph_(lowering.model.graph),
        pool_(pool),
        step_(step),
        target_(target) {}

  Clause condition(const Expr& expr, bool denied) {
    lowering_.spent = 0;
    if (expr.is_call("not")) return condition(expr.args[0], !denied);
    if (expr.is_call("and") || expr.is_call("or")) {
      Clause first = condition(expr.args[0], denied);
      return joined((expr.text == "and") != denied ? Kind::And : Kind::Or, std::move(first),
                    condition(expr.args[1], denied));
    }
    if (const auto whole = denied ? std::nullopt : rate(expr)) return *whole;
    return denied ? negated({predicate(expr)}) : Clause{predicate(expr)};
  }

 private:
  Tie tie_at(const Expr& expr) const {
    return mix(offset_of(expr.span, expr.span.begin), 2 + target_);
  }

  bool is_number(const Expr& expr) {
    return expr.kind == Expr::Kind::Fit ||
           graph_.constant_value(lowering_.lower(expr, {}).node).has_value();
  }

  // A number or a hole's start, in the feature's unit. A bare one has the unit of `beside`.
  std::optional<double> amount(const Expr& number, const Expr& beside, const Feature& feature) {
    const bool hole = number.kind == Expr::Kind::Fit;
    if (!is_number(number) || (hole && number.args.empty())) return std::nullopt;
    Value value = lowering_.lower(hole ? number.args[0] : number, {});
    if (value.bare) {
      value = number_value(value.node, hole && !number.unit.text.empty()
                                           ? lowering_.unit(number.unit)
                                           : lowering_.lower(beside, {}).unit);
    }
    if (feature.reads_dwell() && !value.unit.same_dimension(feature.type().unit)) {
      // An age is counted in frames, and may be compared with a time.
      const Value frame =
          lowering_.duration({.span = number.span, .node = lowering_.constant(1).id});
      return graph_.constant_value(
          (lowering_.in_unit(value, frame.unit) / lowering_.term(frame.node)).id);
    }
    return graph_.constant_value(lowering_.in_unit(value, feature.type().unit).id);
  }

  // A comparison of a feature with a constant or a hole; none for any other.
  std::optional<Token> comparison(const Expr& expr) {
    if (!expr.is_comparison() || expr.text == "==" || expr.text == "!=") return std::nullopt;
    const size_t side = is_number(expr.args[0]) ? 1 : 0;
    const Expr& measured = expr.args[side];
    if (first_hole(measured) != nullptr || is_number(measured)) return std::nullopt;
    const bool balanced = !is_number(expr.args[1 - side]);
    if (balanced && (first_hole(expr) != nullptr || expr.args.size() == 2)) return std::nullopt;
    if (expr.args.size() > 2 && !is_number(expr.args[2])) return std::nullopt;
    const Feature* feature =
        pool_.adopt(balanced ? call_expr("-", {expr.args[0], expr.args[1]}) : measured);
    if (feature->scale.spread == 0) return std::nullopt;

    const double threshold =
        balanced ? 0
                 : amount(expr.args[1 - side], measured, *feature).value_or(feature->scale.centre);
    const double width =
        (expr.args.size() > 2 ? amount(expr.args[2], measured, *feature) : std::nullopt)
            .value_or((first_hole(expr) != nullptr ? 0.3 : 0.01) * feature->scale.spread);
    const Tie tie =
        first_hole(expr) != nullptr
            ? tie_at(expr)
            : mix(feature->hash, std::hash<double>()(threshold) + 3 * std::hash<double>()(width));
    Token token =
        test_token(feature, expr.text.starts_with('>') == (side == 0), tie, threshold, width);
    token.balanced = balanced && feature->is_difference();
    const auto [least, most] = finite_range(*pool_.values().whole(*feature));
    token.least = std::min(least, threshold);
    token.most = std::max(most, threshold);
    return token;
  }

  Token predicate(const Expr& expr) {
    if (const auto token = comparison(expr)) return *token;
    if (const Expr* hole = first_hole(expr)) {
      if (expr.is_call("chance") && hole == expr.args.data()) {
        return chance_token(hole->args.empty() ? 0.1 : literal_value(hole->args[0]).value_or(0.1),
                            tie_at(expr));
      }
      throw UserError(
          hole->span,
          "in what a `??` starts from, a `?` can only be a threshold, a `soft` or a chance");
    }
    const auto known = graph_.constant_value(lowering_.lower(expr, {}).truth().p);
    if (!known) return test_token(pool_.adopt(expr), true);
    return *known == 0 || *known == 1 ? constant_token(*known == 1)
                                      : chance_token(*known, tie_at(expr));
  }

  // A number times factors, in the form that the search writes; none for any other.
  std::optional<Clause> rate(const Expr& hazard) {
    const std::vector<Factor> factors = factors_of(lowering_.model.program, hazard);
    if (factors.empty() || factors[0].kind != Factor::Kind::Base || first_hole(hazard) != nullptr)
      return std::nullopt;
    const Expr& base = *factors[0].number;
    const Unit unit = lowering_.unit(base.unit);
    if (!(literal_value(base) > 0) || !(unit.dimensionless() || step_)) return std::nullopt;
    const double frames =
        unit.dimensionless() ? unit.in({}) : unit.in(*Unit::try_parse("1/s")) * *step_;
    Clause whole{{.kind = Kind::Chance,
                  .tie = tie_at(base),
                  .location = std::log(*literal_value(base) * frames)}};
    for (const Factor& factor : std::span(factors).subspan(1)) {
      if (factor.of == nullptr) return std::nullopt;
      std::optional<Token> token = factor.kind == Factor::Kind::Times
                                       ? multiplier(factor)
                                       : trend(factor, whole[0].location);
      if (!token) return std::nullopt;
      token->tie = tie_at(*factor.number);
      whole.insert(whole.end(), {*token, {Kind::Times}});
    }
    return whole;
  }

  std::optional<Token> multiplier(const Factor& factor) {
    if (!(literal_value(*factor.number) > 0)) return std::nullopt;
    const Expr& test = *factor.of;
    const auto step = test.is_call(">") || test.is_call("<") ? comparison(test) : std::nullopt;
    Token token = factor_token(step ? step->feature : pool_.adopt(test),
                               std::log(*literal_value(*factor.number)), 0);
    if (step) std::tie(token.step, token.above) = std::pair(step->location, step->above);
    return token;
  }

  // The search's factors are 1 at the feature's centre, and the base makes up the difference.
  std::optional<Token> trend(const Factor& factor, double& log_base) {
    const Expr& x = *factor.of;
    if (factor.kind == Factor::Kind::Power) {
      const bool scaled = x.is_call("/") && literal_value(x.args[1]) > 0;
      const Feature* feature = pool_.adopt(call_expr("log", {scaled ? x.args[0] : x}));
      const auto exponent = literal_value(*factor.number);
      if (!exponent || !feature->is_power() || feature->scale.spread == 0) return std::nullopt;
      const double reference = scaled ? std::log(*literal_value(x.args[1])) : 0;
      log_base += *exponent * (feature->scale.centre - reference);
      return factor_token(feature, *exponent * feature->scale.spread, 0);
    }
    const bool shifted =
        (x.is_call("-") || x.is_call("+")) && x.args.size() == 2 && is_number(x.args[1]);
    const Expr& clamped = shifted ? x.args[0] : x;
    const Expr& measured = clamped.is_call("clamp") ? clamped.args[0] : clamped;
    const Feature* feature = pool_.adopt(measured);
    const auto step = amount(*factor.number, measured, *feature);
    if (!step || feature->scale.spread == 0) return std::nullopt;
    const double per_unit =
        (factor.kind == Factor::Kind::Doubling ? 1 : -1) * std::numbers::ln2 / *step;
    const double reference = shifted ? *amount(x.args[1], measured, *feature) : 0;
    log_base += per_unit * (feature->scale.centre + (x.text == "+" ? reference : -reference));
    return factor_token(feature, per_unit * feature->scale.spread, 0);
  }

  Lowering& lowering_;
  const Graph& graph_;
  FeaturePool& pool_;
  std::optional<double> step_;
  size_t target_;
};

}  // namespace

Clause read_condition(Lowering& lowering, FeaturePool& pool, const Expr& expr,
                      std::optional<double> step, size_t target) {
  return Reader(lowering, pool, step, target).condition(expr, false);
}

}  // namespace pilot
