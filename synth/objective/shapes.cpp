#include "synth/objective/shapes.hpp"

#include <algorithm>
#include <cmath>

#include "lang/ir/derive.hpp"
#include "lang/ir/term.hpp"
#include "synth/features/values.hpp"

namespace pilot {
namespace {

using Kind = Token::Kind;

// A leaf's parameters. It is the sigmoid of steepness · (x - threshold), or of `if_missing`. An
// infinite x has only its sign, so that it pulls on no number. A factor is steepness · u, where
// u = gain · (x - threshold) is kept between low and high: a trend, or with a great gain a step.
enum : size_t {
  Threshold,
  Steepness,
  IfMissing,
  Sign,
  Gain,
  per_leaf,
  Low = IfMissing,
  High = Sign
};
constexpr float certain = 30;

// A tree is spelt with `x` for a leaf, `y` for a factor, `&`, `|` and `*`.
struct Branch {
  char connective = 0;
  std::vector<std::pair<std::string, std::vector<size_t>>> parts;

  std::pair<std::string, std::vector<size_t>> closed() && {
    std::ranges::sort(parts);
    auto [tree, places] = std::move(parts[0]);
    for (size_t i = 1; i < parts.size(); ++i) {
      tree += parts[i].first + connective;
      places.insert(places.end(), parts[i].second.begin(), parts[i].second.end());
    }
    return {tree, places};
  }
};

Term at_most(Term x, Term most) { return (x < most).pick(x, most); }

// The probability of at least one event, at this log-hazard. A series keeps a small one's digits.
Truth hazard_truth(Term log_hazard) {
  const Term h = (-at_most(-at_most(log_hazard, log_hazard.constant(3.4)),
                           log_hazard.constant(certain)))(Op::Exp);
  const Term q = (-h)(Op::Exp);
  return {(h < 0.2).pick(h * (1 - h * (0.5 - h * (1.0 / 6 - h / 24.0))), 1 - q).id, q.id};
}

Truth build(Graph& graph, const std::string& tree) {
  struct Part {
    Term z;  // the log-odds or the log-hazard, where it has one
    Truth truth;
  };
  std::vector<Part> stack;
  size_t leaves = 0;
  for (const char letter : tree) {
    if (letter != 'x' && letter != 'y') {
      const Part second = stack.back();
      stack.pop_back();
      auto& [z, truth] = stack.back();
      if (letter == '*') z = z + second.z;
      truth = letter == '*'
                  ? hazard_truth(z)
                  : (letter == '&' ? conjunction : disjunction)(graph, truth, second.truth);
      continue;
    }
    const size_t leaf = leaves++;
    const auto parameter = [&](size_t which) {
      return Term{&graph, graph.leaf(Op::Param, 1 + leaf * per_leaf + which)};
    };
    const Term x{&graph, graph.leaf(Op::Column, 2 + leaf)};
    if (letter == 'y') {
      const Term u = parameter(Gain) * (x(Op::IsMissing).pick(0.0, x) - parameter(Threshold));
      const Term kept = at_most((u < parameter(Low)).pick(parameter(Low), u), parameter(High));
      stack.push_back({parameter(Steepness) * x(Op::IsMissing).pick(0.0, kept)});
      continue;
    }
    const Term finite = x(Op::Abs) < farthest;
    const Term z = finite.pick(parameter(Steepness) * (finite.pick(x, 0.0) - parameter(Threshold)),
                               x(Op::IsMissing).pick(parameter(IfMissing), parameter(Sign) * x));
    stack.push_back({z, {z(Op::Sigmoid).id, (-z)(Op::Sigmoid).id}});
  }
  return stack.back().truth;
}

// The column of a predicate that has no feature.
const float* zeros(size_t frames) {
  thread_local Floats column;
  if (column.size() < frames) column.resize(frames);
  return column.data();
}

KernelSource probability_source(const std::string& tree) {
  KernelSource source;
  const Truth truth = build(source.graph, tree);
  source.stores = {truth.p, truth.q};
  return source;
}

KernelSource likelihood_source(const std::string& tree, size_t leaves) {
  KernelSource source;
  Graph& graph = source.graph;
  const Truth truth = build(graph, tree);
  const Term floor{&graph, graph.leaf(Op::Param, 0)};
  const auto term = [&](NodeId p, size_t weight) {
    return (Term{&graph, p} + floor)(Op::Log)*Term{&graph, graph.leaf(Op::Column, weight)};
  };
  const NodeId total = (term(truth.p, 0) + term(truth.q, 1)).id;
  auto slopes = gradient(graph, std::array{Weighted{total, graph.constant(1)}}, Inputs::Finite);
  source.sums = {total, graph.leaf(Op::Column, 0)};
  for (size_t leaf = 0; leaf < leaves; ++leaf) {
    for (const size_t which : {Threshold, Steepness}) {
      source.sums.push_back(
          slopes.try_emplace(1 + leaf * per_leaf + which, graph.constant(0)).first->second);
    }
  }
  return source;
}

}  // namespace

struct Shape::Arguments {
  std::array<const float*, 2 + most_leaves> columns;
  std::array<float, 1 + most_leaves * per_leaf> parameters;
};

Shape::Shape(KernelCache& cache, const Clause& condition) : cache_(cache) {
  const auto leaf = [](const Token& token, size_t place) {
    return Branch{0, {{token.kind == Kind::Factor ? "y" : "x", {place}}}};
  };
  const auto join = [](Kind kind, Branch a, Branch b) {
    Branch both{kind == Kind::And ? '&' : kind == Kind::Or ? '|' : '*'};
    for (Branch* side : {&a, &b}) {
      if (side->connective == both.connective) {
        both.parts.insert(both.parts.end(), side->parts.begin(), side->parts.end());
      } else {
        both.parts.push_back(std::move(*side).closed());
      }
    }
    return both;
  };
  std::tie(tree_, places_) = fold(condition, leaf, join).closed();
  if (places_.size() > most_leaves) {
    throw UserError("a rule with `??` is over the limit of " + std::to_string(most_leaves) +
                    " parts");
  }
}

void Shape::bind(const Clause& condition, Columns columns, size_t frames,
                 Arguments& arguments) const {
  for (size_t leaf = 0; leaf < places_.size(); ++leaf) {
    const Token& token = condition[places_[leaf]];
    float* parameters = &arguments.parameters[1 + leaf * per_leaf];
    const double sign = token.above ? 1 : -1;
    std::array<double, per_leaf> numbers{0, sign, token.when_missing ? certain : -certain, sign};
    if (!token.is_test()) {
      numbers[Threshold] = token.kind == Kind::True    ? -certain
                           : token.kind == Kind::False ? certain
                                                       : -token.location;
    } else if (token.kind != Kind::Flag) {
      const Summary& scale = token.feature->scale;
      const auto standard = [&](double x) {
        return std::clamp((x - scale.centre) / scale.spread, -farthest, farthest);
      };
      numbers[Threshold] = standard(token.location);
      numbers[Steepness] = sign * scale.spread / token.width;
      if (token.kind == Kind::Factor)
        numbers = {0, token.location, standard(scale.low), standard(scale.high), 1};
      // A value on the step itself is outside it, however the floats round.
      if (const double at = standard(token.step.value_or(0)); token.step)
        numbers = {at + sign * 3e-7 * std::fabs(at), token.location, 0, 1, sign * 1e20};
    }
    std::ranges::transform(numbers, parameters, [](double x) { return static_cast<float>(x); });
    arguments.columns[2 + leaf] = token.feature == nullptr ? zeros(frames) : columns[places_[leaf]];
  }
}

void Shape::probabilities(const Clause& condition, Columns columns, size_t frames, float* p,
                          float* q) const {
  std::call_once(compiled_[0], [&] {
    kernels_[0] = cache_.get("p" + tree_, [&] { return probability_source(tree_); });
  });
  Arguments arguments;
  bind(condition, columns, frames, arguments);
  const std::array stores{p, q};
  kernels_[0](
      {arguments.columns.data(), arguments.parameters.data(), frames, nullptr, stores.data()});
}

double Shape::log_likelihood(const Clause& condition, Columns columns, size_t frames,
                             const float* fired, const float* passed, float floor,
                             std::span<Slope> slopes) const {
  std::call_once(compiled_[1], [&] {
    kernels_[1] = cache_.get("l" + tree_, [&] { return likelihood_source(tree_, places_.size()); });
  });
  Arguments arguments;
  bind(condition, columns, frames, arguments);
  arguments.columns[0] = fired;
  arguments.columns[1] = passed;
  arguments.parameters[0] = floor;
  std::array<double, 2 + 2 * most_leaves> sums;
  kernels_[1](
      {arguments.columns.data(), arguments.parameters.data(), frames, sums.data(), nullptr});
  for (size_t leaf = 0; leaf < places_.size(); ++leaf) {
    const Token& token = condition[places_[leaf]];
    const double steepness = arguments.parameters[1 + leaf * per_leaf + Steepness];
    const double by_threshold = sums[2 + 2 * leaf];
    const double by_steepness = sums[3 + 2 * leaf];
    slopes[places_[leaf]] = {token.kind == Kind::Compare
                                 ? by_threshold / token.feature->scale.spread
                             : token.kind == Kind::Factor ? by_steepness
                                                          : -by_threshold,
                             -steepness * by_steepness, sums[1]};
  }
  return sums[0];
}

}  // namespace pilot
