#include "synth/fit/tuning.hpp"

#include <algorithm>
#include <cmath>

#include "synth/objective/price.hpp"

namespace pilot {
namespace {

// One chance, or a set of tied comparisons. Steps are measured from `origin`, in units that make
// the likelihood about equally curved in every direction.
struct Variable {
  Token origin;
  std::vector<size_t> members;
  double switches = 0;
  size_t offset = 0;

  bool compares() const { return origin.kind == Token::Kind::Compare; }
  double log_step() const { return 1 / std::sqrt(1 + switches / 2); }
  double threshold_step() const {
    return origin.is_balance() ? 0 : 2 * log_step() * (compares() ? origin.width : 1);
  }

  Token at(std::span<const double> point) const {
    Token token = origin;
    token.threshold += point[offset] * threshold_step();
    if (compares()) {
      const double spread = origin.feature->spread;
      token.width = std::clamp(origin.width * std::exp(point[offset + 1] * log_step()),
                               2e-8 * spread, 1e4 * spread);
    } else {
      token.threshold = std::clamp(token.threshold, -20.0, 20.0);
    }
    return token;
  }
};

}  // namespace

bool is_free(const Token& token, std::span<const Token> fixed) {
  if (token.kind != Token::Kind::Compare) return token.kind == Token::Kind::Chance;
  return std::ranges::none_of(fixed, [&](const Token& other) { return token.tied_to(other); });
}

double tune(std::span<const FreeToken> tokens, const TokenLikelihood& likelihood,
            const Effort& effort) {
  std::vector<Variable> variables;
  size_t dimensions = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    auto variable = std::ranges::find_if(
        variables, [&](const Variable& v) { return v.origin.tied_to(*tokens[i].token); });
    if (variable == variables.end()) {
      variable = variables.insert(variable, {.origin = *tokens[i].token, .offset = dimensions});
      dimensions += variable->compares() ? 2 : 1;
    }
    variable->members.push_back(i);
    variable->switches += tokens[i].switches;
  }

  const auto move_to = [&](std::span<const double> point) {
    double price = 0;
    for (const Variable& variable : variables) {
      const Token moved = variable.at(point);
      for (const size_t i : variable.members) {
        tokens[i].token->threshold = moved.threshold;
        tokens[i].token->width = moved.width;
      }
      if (variable.compares()) price += sharpness_price(moved.feature->spread, moved.width);
    }
    return price;
  };
  std::vector<Slope> slopes(tokens.size());
  const Objective objective = [&](std::span<const double> point, std::span<double> gradient) {
    const double price = move_to(point);
    std::ranges::fill(slopes, Slope());
    const double value = likelihood(slopes);
    for (const Variable& variable : variables) {
      Slope sum;
      for (const size_t i : variable.members) {
        sum.threshold += slopes[i].threshold;
        sum.log_width += slopes[i].log_width;
      }
      gradient[variable.offset] = -sum.threshold * variable.threshold_step();
      if (!variable.compares()) continue;
      const Token& token = *tokens[variable.members[0]].token;
      gradient[variable.offset + 1] =
          (sharpness_slope(token.feature->spread, token.width) - sum.log_width) *
          variable.log_step();
    }
    return price - value;
  };

  // Once a width has changed much, the units of the steps no longer suit it.
  for (int round = 0;; ++round) {
    const Minimum best = minimize(dimensions, objective, effort);
    const double value = move_to(best.point) - best.value;
    bool rescaled = false;
    for (Variable& variable : variables) {
      const Token moved = variable.at(best.point);
      rescaled = rescaled || std::max(moved.width / variable.origin.width,
                                      variable.origin.width / moved.width) > 5;
      variable.origin = moved;
    }
    if (!rescaled || round == 2) return value;
  }
}

}  // namespace pilot
