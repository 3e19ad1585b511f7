#include "lang/check/families.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "lang/check/builtins.hpp"

namespace pilot {
namespace {

using Role = Parameter::Role;
using std::numbers::pi;

Term log(Term x) { return x(Op::Log); }
Term sqrt(Term x) { return x(Op::Sqrt); }
Term square(Term x) { return x * x; }

// One use of a family: its checked arguments, and fresh noise.
class Use {
 public:
  Use(Call call, size_t output)
      : call_(call),
        output_(call.lowering.model.outputs[output]),
        noise_(output * noise_per_output) {}

  Term x() const { return call_.lowering.term(output_.value); }
  const Unit& unit() const { return output_.unit; }
  const Call& call() const { return call_; }

  Term argument(const Unit& unit, Role role, Term anchor) {
    Value value = call_.number(arguments.size());
    Term term = call_.lowering.in_unit(value, unit);
    value.node = term.id;
    call_.lowering.cast(value, role, anchor.id);
    if (is_positive(role)) {
      term = call_.lowering.require(term, 0 < term, value.span, "this must be above 0");
    } else if (role == Role::Probability) {
      term = call_.lowering.require(term, (0 <= term) * (term <= 1), value.span,
                                    "a probability must lie between 0 and 1");
    }
    arguments.push_back(term.id);
    return term;
  }

  Term uniform() { return call_.lowering.term(x().graph->leaf(Op::Noise, noise_++)); }
  Term on_circle() { return (2 * pi * uniform())(Op::Cos); }
  Term gaussian() {
    const Term radius = sqrt(-2 * log(uniform()));
    return radius * on_circle();
  }

  std::vector<NodeId> arguments;

 private:
  Call call_;
  const Output& output_;
  size_t noise_;
};

struct Law {
  Term in_support;
  Term log_density;
  Term draw;
};

Term finite(Term x) { return x(Op::Abs) < infinity; }

Term gaussian_log_density(Term x, Term mean, Term sd) {
  return -0.5 * square((x - mean) / sd) - (log(sd) + 0.5 * std::log(2 * pi));
}

Law normal(Use& use) {
  const Term mean = use.argument(use.unit(), Role::Location, use.x());
  const Term sd = use.argument(use.unit(), Role::Spread, use.x());
  return {finite(use.x()), gaussian_log_density(use.x(), mean, sd), mean + sd * use.gaussian()};
}

Law lognormal(Use& use) {
  const Term y = log(use.x());
  const Term mean = use.argument({}, Role::Location, y);
  const Term sd = use.argument({}, Role::Spread, y);
  return {finite(y), gaussian_log_density(y, mean, sd) - y, (mean + sd * use.gaussian())(Op::Exp)};
}

Law student_t(Use& use) {
  const Term mean = use.argument(use.unit(), Role::Location, use.x());
  const Term scale = use.argument(use.unit(), Role::Spread, use.x());
  const Term df = use.argument({}, Role::Shape, use.x());
  const Term half = (df + 1) / 2;
  const Term norm = half(Op::LogGamma) - (df / 2)(Op::LogGamma)-0.5 * log(df * pi) - log(scale);
  // Bailey's polar method, with the angle drawn directly.
  const Term radius = sqrt(df * ((-2 / df * log(use.uniform()))(Op::Exp)-1));
  return {finite(use.x()), norm - half * (square((use.x() - mean) / scale) / df)(Op::Log1p),
          mean + scale * radius * use.on_circle()};
}

// Straight-line code cannot loop, so rejection samplers make a fixed number of tries.
template <class Try>
Term first_accepted(int tries, Term otherwise, Try attempt) {
  for (int i = 0; i < tries; ++i) {
    const auto [accepted, value] = attempt();
    otherwise = accepted.pick(value, otherwise);
  }
  return otherwise;
}

// Marsaglia and Tsang's method at shape + 1, which accepts 19 tries in 20, scaled back down.
Term gamma_draw(Use& use, Term shape) {
  const Term d = shape + 2.0 / 3;
  const Term raised = first_accepted(5, d, [&] {
    const Term z = use.gaussian();
    const Term root = 1 + z / sqrt(9 * d);
    const Term v = root * root * root;
    return std::pair{log(use.uniform()) < 0.5 * z * z + d * (1 - v + log(v)), d * v};
  });
  return (raised * (log(use.uniform()) / shape)(Op::Exp))(Op::Max, 1e-300);
}

Law gamma(Use& use) {
  const Term x = use.x();
  const Term mean = use.argument(use.unit(), Role::Size, x);
  const Term sd = use.argument(use.unit(), Role::Spread, x);
  const Term shape = square(mean / sd);
  const Term rate = shape / mean;
  const Term density = shape * log(rate) - shape(Op::LogGamma) + (shape - 1) * log(x) - rate * x;
  const Term draw = gamma_draw(use, shape) / rate;
  if (use.call().size() == 2) return {finite(log(x)), density, draw};
  const Term zero = use.argument({}, Role::Probability, x(Op::Equal, 0));
  return {(0 <= x) * finite(x), x(Op::Equal, 0).pick(log(zero), (-zero)(Op::Log1p) + density),
          (use.uniform() < zero).pick(0.0, draw)};
}

// log I0(k) - k, by the power series below 20 and the asymptotic one above: good to 1e-11.
Term log_scaled_bessel(Term k) {
  Term near = k.constant(1);
  for (int n = 32; n > 0; --n) near = 1 + near * (square(k) / (4.0 * n * n));
  Term far = k.constant(1);
  for (int n = 12; n > 0; --n) far = 1 + far * ((2 * n - 1) * (2 * n - 1) / (8.0 * n) / k);
  return (k < 20).pick(log(near) - k, log(far) - 0.5 * log(2 * pi * k));
}

Law von_mises(Use& use) {
  const Unit radian = Unit::parse("rad", {});
  if (!use.unit().same_dimension(radian)) {
    throw UserError(use.call().expr.span, "`von_mises` needs an output in [rad] or [deg]");
  }
  const double turn = use.unit().in(radian);
  const Term mean = use.argument(use.unit(), Role::Location, use.x());
  const Term k = use.argument({}, Role::Shape, use.x());
  const Term density =
      k * (((use.x() - mean) * turn)(Op::Cos)-1) - (log_scaled_bessel(k) + std::log(2 * pi / turn));
  // Best and Fisher's method, which accepts two tries in three or more.
  const Term r = (1 + sqrt(1 + 4 * k * k)) / (2 * k);
  const Term cosine = first_accepted(16, k.constant(1), [&] {
    const Term z = use.on_circle();
    const Term f = (1 + r * z) / (r + z);
    const Term c = k * (r - f);
    return std::pair{0 <= log(c / use.uniform()) + 1 - c, f};
  });
  const Term size = sqrt((1 - cosine * cosine)(Op::Max, 0))(Op::Atan2, cosine);
  const Term angle = mean * turn + (use.uniform() < 0.5).pick(size, -size);
  return {finite(use.x()), density, angle(Op::Sin)(Op::Atan2, angle(Op::Cos)) / turn};
}

Law bernoulli(Use& use) {
  const Term x = use.x();
  const Term p = use.argument({}, Role::Probability, x);
  return {x(Op::Equal, 0) + x(Op::Equal, 1), x.pick(log(p), (-p)(Op::Log1p)), use.uniform() < p};
}

struct Family {
  std::string_view name;
  size_t least_arguments;
  size_t most_arguments;
  Law (*law)(Use&);
};

constexpr auto families = std::to_array<Family>({
    {"normal", 2, 2, normal},
    {"student_t", 3, 3, student_t},
    {"gamma", 2, 3, gamma},
    {"lognormal", 2, 2, lognormal},
    {"von_mises", 2, 2, von_mises},
    {"bernoulli", 1, 1, bernoulli},
});

}  // namespace

Observation lower_distribution(Lowering& lowering, const Expr& distribution, const Scope& scope,
                               size_t output) {
  const auto* family = std::ranges::find(families, distribution.text, &Family::name);
  if (distribution.kind != Expr::Kind::Call || family == families.end()) {
    std::vector<std::string> known;
    for (const Family& other : families) known.emplace_back(other.name);
    throw UserError(distribution.span, "expected a distribution, such as `normal(mean, sd)`" +
                                           suggestion(distribution.text, known));
  }
  check_argument_count(distribution, family->least_arguments, family->most_arguments);
  Use use({lowering, distribution, scope}, output);
  const Law law = family->law(use);
  Term usable = lowering.constant(1);
  for (const NodeId id : use.arguments)
    usable = usable * lowering.term(id)(Op::Equal, lowering.term(id));
  return {print(distribution), std::string(family->name), use.arguments, usable.id,
          law.in_support.id,   law.log_density.id,        law.draw.id};
}

}  // namespace pilot
