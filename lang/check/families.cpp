#include "lang/check/families.hpp"

#include <fmt/format.h>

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

  // The next argument.
  Term argument(std::string name, const Unit& unit, Role role, Term anchor) {
    Value value = number(call_.expr.args[arguments.size()]);
    Term term = call_.lowering.in_unit(value, unit);
    value.node = term.id;
    call_.lowering.cast(value, role, anchor.id);
    if (is_positive(role)) {
      term = call_.lowering.require(term, 0 < term, value.span, "this must be above 0");
    } else if (role == Role::Probability) {
      term = call_.lowering.require(term, (0 <= term) * (term <= 1), value.span,
                                    "a probability must lie between 0 and 1");
    }
    return keep(std::move(name), term);
  }

  // What stands for one of a `categorical`'s values in the output.
  double code(const Expr& value) const {
    if (const auto written = literal_value(value))
      return x()
          .graph->constant_value(call_.lowering.in_unit(number(value), unit()).id)
          .value_or(*written);
    if (!output_.column) throw UserError(value.span, "an output that is computed holds no text");
    return call_.lowering.text_code(*output_.column, value.text);
  }

  Term weight(const Expr& pair, double code) {
    const Value value = number(pair.args[1]);
    const Term term = call_.lowering.in_unit(value, {});
    const bool is_share =
        !value.parameter || !(call_.lowering.model.parameters[*value.parameter].start > 1);
    call_.lowering.cast(value, is_share ? Role::Probability : Role::Size, x()(Op::Equal, code).id);
    return keep("weight for " + print(pair.args[0]),
                call_.lowering.require(term, 0 <= term, value.span, "a weight must be 0 or above"));
  }

  // With no weight above 0 there is no distribution, as with a missing argument.
  Term total(Term sum) {
    sum = call_.lowering.require(sum, 0 < sum, call_.expr.span, "some weight must be above 0");
    needed.push_back(sum.id);
    return sum;
  }

  Term uniform() { return call_.lowering.term(x().graph->leaf(Op::Noise, noise_++)); }
  Term on_circle() { return (2 * pi * uniform())(Op::Cos); }
  Term gaussian() {
    const Term radius = sqrt(-2 * log(uniform()));
    return radius * on_circle();
  }

  std::vector<NodeId> arguments;
  std::vector<std::string> names;
  std::vector<NodeId> needed;  // it is usable where none of these is missing

 private:
  Value number(const Expr& expr) const {
    Value value = call_.lowering.number(call_.lowering.lower(expr, call_.scope));
    call_.lowering.refuse_dwell(value, "in `observe`");
    return value;
  }

  Term keep(std::string name, Term argument) {
    arguments.push_back(argument.id);
    needed.push_back(argument.id);
    names.push_back(std::move(name));
    return argument;
  }

  Call call_;
  const Output& output_;
  size_t noise_;
};

struct Law {
  Term in_support;
  Term log_density;
  Term draw;
  Term mean;
};

Term finite(Term x) { return x(Op::Abs) < infinity; }

Term gaussian_log_density(Term x, Term mean, Term sd) {
  return -0.5 * square((x - mean) / sd) - (log(sd) + 0.5 * std::log(2 * pi));
}

Law normal(Use& use) {
  const Term mean = use.argument("mean", use.unit(), Role::Location, use.x());
  const Term sd = use.argument("sd", use.unit(), Role::Spread, use.x());
  return {finite(use.x()), gaussian_log_density(use.x(), mean, sd), mean + sd * use.gaussian(),
          mean};
}

Law lognormal(Use& use) {
  const Term y = log(use.x());
  const Term mean = use.argument("log_mean", {}, Role::Location, y);
  const Term sd = use.argument("log_sd", {}, Role::Spread, y);
  return {finite(y), gaussian_log_density(y, mean, sd) - y, (mean + sd * use.gaussian())(Op::Exp),
          (mean + sd * sd / 2)(Op::Exp)};
}

Law student_t(Use& use) {
  const Term mean = use.argument("mean", use.unit(), Role::Location, use.x());
  const Term scale = use.argument("scale", use.unit(), Role::Spread, use.x());
  const Term df = use.argument("df", {}, Role::Shape, use.x());
  const Term half = (df + 1) / 2;
  const Term norm = half(Op::LogGamma) - (df / 2)(Op::LogGamma)-0.5 * log(df * pi) - log(scale);
  // Bailey's polar method, with the angle drawn directly.
  const Term radius = sqrt(df * ((-2 / df * log(use.uniform()))(Op::Exp)-1));
  return {finite(use.x()), norm - half * (square((use.x() - mean) / scale) / df)(Op::Log1p),
          mean + scale * radius * use.on_circle(), mean};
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
  const Term mean = use.argument("mean", use.unit(), Role::Size, x);
  const Term sd = use.argument("sd", use.unit(), Role::Spread, x);
  const Term shape = square(mean / sd);
  const Term rate = shape / mean;
  const Term density = shape * log(rate) - shape(Op::LogGamma) + (shape - 1) * log(x) - rate * x;
  const Term draw = gamma_draw(use, shape) / rate;
  if (use.call().size() == 2) return {finite(log(x)), density, draw, mean};
  const Term zero = use.argument("zero_chance", {}, Role::Probability, x(Op::Equal, 0));
  return {(0 <= x) * finite(x), x(Op::Equal, 0).pick(log(zero), (-zero)(Op::Log1p) + density),
          (use.uniform() < zero).pick(0.0, draw), mean * (1 - zero)};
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
  const Term mean = use.argument("mean", use.unit(), Role::Location, use.x());
  const Term k = use.argument("concentration", {}, Role::Shape, use.x());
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
  return {finite(use.x()), density, angle(Op::Sin)(Op::Atan2, angle(Op::Cos)) / turn, mean};
}

Law bernoulli(Use& use) {
  const Term x = use.x();
  const Term p = use.argument("p", {}, Role::Probability, x);
  return {x(Op::Equal, 0) + x(Op::Equal, 1), x.pick(log(p), (-p)(Op::Log1p)), use.uniform() < p, p};
}

Term poisson_log_density(Term x, Term mean) { return x * log(mean) - mean - (x + 1)(Op::LogGamma); }

// By inversion under a mean of 10, and above it by Hörmann's transformed rejection, which accepts
// three tries in four.
Term poisson_draw(Use& use, Term mean) {
  const Term level = use.uniform();
  Term share = (-mean)(Op::Exp);
  Term below = share;
  Term few = below < level;
  for (int n = 1; n < 40; ++n) {
    share = share * mean / n;
    below = below + share;
    few = few + (below < level);
  }
  const Term b = 0.931 + 2.53 * sqrt(mean);
  const Term a = 0.02483 * b - 0.059;
  const Term many = first_accepted(12, mean(Op::Round), [&] {
    const Term u = use.uniform() - 0.5;
    const Term edge = 0.5 - u(Op::Abs);
    const Term k = ((2 * a / edge + b) * u + mean + 0.43)(Op::Floor);
    const Term height = use.uniform() * (1.1239 + 1.1328 / (b - 3.4)) / (a / square(edge) + b);
    return std::pair{(0 <= k) * (log(height) <= poisson_log_density(k, mean)), k};
  });
  return (mean < 10).pick(few, many);
}

Law poisson(Use& use) {
  const Term x = use.x();
  const Term mean = use.argument("mean", use.unit(), Role::Size, x);
  return {(0 <= x) * finite(x) * x(Op::Equal, x(Op::Floor)), poisson_log_density(x, mean),
          poisson_draw(use, mean), mean};
}

Law categorical(Use& use) {
  const Term x = use.x();
  std::vector<double> codes;
  std::vector<Term> weights;
  std::vector<Term> sums;  // of the weights so far
  const std::vector<Expr>& pairs = use.call().expr.args;
  for (const Expr& pair : pairs) {
    if (!pair.is_call("=")) {
      throw UserError(pair.span,
                      "give each value a weight, as in `categorical(\"a\" = 0.7, \"b\" = ?)`");
    }
    const double code = use.code(pair.args[0]);
    if (std::ranges::count(codes, code) > 0)
      throw UserError(pair.args[0].span, "this stands twice");
    codes.push_back(code);
    weights.push_back(use.weight(pair, code));
    sums.push_back(sums.empty() ? weights[0] : sums.back() + weights.back());
  }
  const Term total = use.total(sums.back());
  const Term level = use.uniform() * total;
  Term listed = x.constant(0);
  Term own = listed;
  Term most = listed;
  Term draw = x.constant(codes.back());
  Term likeliest = draw;
  for (size_t i = codes.size(); i-- > 0;) {
    listed = listed(Op::Max, x(Op::Equal, codes[i]));
    own = x(Op::Equal, codes[i]).pick(weights[i], own);
    draw = (level < sums[i]).pick(codes[i], draw);
    likeliest = (most <= weights[i]).pick(codes[i], likeliest);
    most = most(Op::Max, weights[i]);
  }
  return {listed, log(own) - log(total), draw, likeliest};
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
    {"poisson", 1, 1, poisson},
    {"categorical", 1, 256, categorical},
});

[[noreturn]] void unknown_family(const Expr& distribution) {
  std::vector<std::string> known;
  for (const Family& family : families) known.emplace_back(family.name);
  throw UserError(distribution.span,
                  fmt::format("expected a distribution, such as `normal(mean, sd)`, or `??`; the "
                              "families are {}{}",
                              fmt::join(known, ", "), suggestion(distribution.text, known)));
}

Observation open_distribution(Lowering& lowering, const Expr& hole, const Scope& scope,
                              size_t action, size_t output) {
  Site& site = lowering.model.sites[lowering.add_site(hole, scope)];
  site.kind = Site::Kind::Family;
  site.action = action;
  site.output = output;
  if (!hole.args.empty()) return lower_distribution(lowering, hole.args[0], scope, action, output);
  const NodeId one = lowering.constant(1).id;
  const NodeId nothing = lowering.constant(missing_value).id;
  return {"??", "??", {}, {}, one, one, lowering.constant(0).id, nothing, nothing};
}

// Only a `categorical` of texts can describe a column of text.
bool takes_text(const Expr& distribution) {
  return std::ranges::all_of(distribution.args, [](const Expr& pair) {
    return pair.is_call("=") && pair.args[0].kind == Expr::Kind::Text;
  });
}

}  // namespace

Observation lower_distribution(Lowering& lowering, const Expr& distribution, const Scope& scope,
                               size_t action, size_t output) {
  if (distribution.kind == Expr::Kind::Search)
    return open_distribution(lowering, distribution, scope, action, output);
  const auto* family = std::ranges::find(families, distribution.text, &Family::name);
  if (distribution.kind != Expr::Kind::Call || family == families.end())
    unknown_family(distribution);
  check_argument_count(distribution, family->least_arguments, family->most_arguments);
  if (const auto column = lowering.model.outputs[output].column;
      column && !takes_text(distribution))
    lowering.numeric_columns.emplace(*column, distribution.span);
  Use use({lowering, distribution, scope}, output);
  const Law law = family->law(use);
  Term usable = lowering.constant(1);
  for (const NodeId id : use.needed)
    usable = usable * lowering.term(id)(Op::Equal, lowering.term(id));
  return {print(distribution), std::string(family->name), use.arguments, use.names,  usable.id,
          law.in_support.id,   law.log_density.id,        law.draw.id,   law.mean.id};
}

}  // namespace pilot
