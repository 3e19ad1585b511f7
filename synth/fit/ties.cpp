#include "synth/fit/ties.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "synth/invariant.hpp"
#include "synth/objective/description.hpp"

namespace pilot {
namespace {

// In one round a width changes by no more than this factor. Further, and no frame might be left on
// its slope to pull it back; and its threshold's step would no longer suit it.
constexpr double width_reach = 8;

// The predicates of one tie. Its coordinates are the location and, for a comparison, the log-width.
struct Variable {
  std::vector<std::pair<size_t, size_t>> places;  // condition and token
  const Token* token = nullptr;

  bool compares() const { return token->kind == Token::Kind::Compare; }

  Slope total(const Slopes& slopes) const {
    Slope sum;
    for (const auto& [condition, place] : places) {
      sum.location += slopes[condition][place].location;
      sum.log_width += slopes[condition][place].log_width;
      sum.firings += slopes[condition][place].firings;
    }
    return sum;
  }

  void add_coordinates(double firings, std::vector<Coordinate>& coordinates) const {
    const double step = 1 / std::sqrt(1 + firings / 2);
    if (!compares()) {
      coordinates.push_back({token->location, step, -20, 20});
      return;
    }
    const double spread = token->feature->scale.spread;
    const auto log_width = [&](double factor) {
      return std::log(std::clamp(factor * token->width, 2e-8 * spread, 1e4 * spread));
    };
    coordinates.push_back({token->location, token->balanced ? 0 : 2 * step * token->width,
                           token->least, token->most});
    coordinates.push_back({log_width(1), step, log_width(1 / width_reach), log_width(width_reach)});
  }
};

std::vector<Variable> variables_of(std::span<Clause* const> conditions, const TieTest& is_free) {
  std::vector<Variable> variables;
  for (size_t c = 0; c < conditions.size() && is_free; ++c) {
    for (size_t place = 0; place < conditions[c]->size(); ++place) {
      const Token& token = (*conditions[c])[place];
      if (token.tie == 0 || !is_free(token.tie)) continue;
      auto variable =
          std::ranges::find(variables, token.tie, [](const Variable& v) { return v.token->tie; });
      if (variable == variables.end()) variable = variables.insert(variable, {.token = &token});
      invariant(
          variable->token->location == token.location && variable->token->width == token.width,
          "tied predicates have the same numbers");
      variable->places.emplace_back(c, place);
    }
  }
  return variables;
}

}  // namespace

double fit_ties(std::span<Clause* const> conditions, const TieTest& is_free,
                const std::function<double(Slopes&)>& likelihood, double sharpness,
                const Effort& effort) {
  const std::vector<Variable> variables = variables_of(conditions, is_free);
  Slopes slopes;
  for (const Clause* condition : conditions) slopes.emplace_back(condition->size());
  double value = likelihood(slopes);
  if (variables.empty()) return value;

  // Gives the description length of the steepness.
  const auto move_to = [&](std::span<const double> point) {
    double nats = 0;
    auto coordinate = point.begin();
    for (const Variable& variable : variables) {
      const double location = *coordinate++;
      const double width = variable.compares() ? std::exp(*coordinate++) : 1;
      for (const auto& [condition, place] : variable.places) {
        (*conditions[condition])[place].location = location;
        (*conditions[condition])[place].width = width;
      }
      nats += steepness_length(*variable.token, sharpness);
    }
    return nats;
  };
  bool known = true;  // the first point has just been evaluated
  const Objective objective = [&](std::span<const double> point, std::span<double> gradient) {
    const double nats = move_to(point);
    if (!std::exchange(known, false)) {
      for (std::vector<Slope>& own : slopes) std::ranges::fill(own, Slope());
      value = likelihood(slopes);
    }
    auto slope = gradient.begin();
    for (const Variable& variable : variables) {
      const Slope sum = variable.total(slopes);
      const Slope prior = steepness_slope(*variable.token, sharpness);
      *slope++ = prior.location - sum.location;
      if (variable.compares()) *slope++ = prior.log_width - sum.log_width;
    }
    return nats - value;
  };

  for (Effort left = effort;;) {
    std::vector<Coordinate> coordinates;
    std::vector<size_t> widths;
    for (const Variable& variable : variables) {
      variable.add_coordinates(variable.total(slopes).firings, coordinates);
      if (variable.compares()) widths.push_back(coordinates.size() - 1);
    }
    const Minimum best = minimize(coordinates, objective, left);
    const double reached = move_to(best.point) - best.value;
    const auto went_far = [&](size_t i) {
      return std::fabs(best.point[i] - coordinates[i].start) > std::log(width_reach / 2);
    };
    left.evaluations -= std::min(left.evaluations, best.evaluations / 2 + 1);
    if (left.evaluations == 0 || std::ranges::none_of(widths, went_far)) return reached;
  }
}

}  // namespace pilot
