#include "synth/search/spell.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numbers>

#include "synth/random.hpp"

namespace pilot {
namespace {

using Kind = Token::Kind;
using Names = std::map<const Feature*, std::string>;
using std::numbers::ln2;

constexpr size_t longest_name = 24;

Shown shown(const Clause& condition, size_t place, const Style& style) {
  const Token& token = condition[place];
  const double x = token.location;
  if (token.kind == Kind::Compare) return {x, token.feature->type().unit.text(), std::identity()};
  if (token.kind == Kind::Factor && (token.step || token.feature->is_flag()))
    return {std::exp(x), "", [](double times) { return std::log(times); }};
  if (token.kind == Kind::Factor && token.feature->is_power()) {
    const double spread = token.feature->scale.spread;
    return {x / spread, "", [=](double exponent) { return exponent * spread; }};
  }
  if (token.kind == Kind::Factor) {
    const double size = std::copysign(ln2 * token.feature->scale.spread, x);
    return {std::min(size / x, 1e300), token.feature->type().unit.text(),
            [=](double step) { return size / step; }};
  }
  if (place + 1 == condition.size() || condition[place + 1].kind != Kind::Factor) {
    const double sign = token.above ? 1 : -1;
    return {1 / (1 + std::exp(-sign * x)), "",
            [=](double p) { return sign * std::log(p / (1 - p)); }};
  }
  Shown rate{std::exp(x)};
  double frames = 1;
  for (const auto& [unit, seconds] : {std::pair{"1/s", 1}, {"1/min", 60}, {"1/h", 3600}}) {
    if (!style.step) break;
    frames = seconds / *style.step;
    rate = {std::exp(x) * frames, unit};
    if (rate.value > 1 - 1e-9) break;
  }
  rate.to_location = [=](double value) { return std::log(value / frames); };
  return rate;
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

std::string fresh_name(const Model& model, const Names& names, std::string stem) {
  const auto in_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (stem.size() > longest_name || !std::ranges::all_of(stem, in_name)) stem = "feature";
  std::string name = stem;
  const auto taken = [&] {
    return model.find(name) != nullptr ||
           std::ranges::any_of(model.program.statements,
                               [&](const Statement& s) { return s.head.name.text == name; }) ||
           std::ranges::any_of(names, [&](const auto& entry) { return entry.second == name; });
  };
  for (int count = 2; taken(); ++count) name = stem + "_" + std::to_string(count);
  return name;
}

Expr spelt(const Feature* feature, const Names& names) {
  if (names.contains(feature)) return name_expr(names.at(feature));
  if (feature->function == nullptr) return feature->given;
  std::vector<Expr> arguments;
  for (const Feature* argument : feature->arguments) arguments.push_back(spelt(argument, names));
  return applied(*feature->function, std::move(arguments));
}

// A feature that several conditions read gets a `let`, unless it is shorter than a name could be.
Names name_features(const Model& model, const Candidate& candidate, Answers& answers) {
  std::vector<const Clause*> seen;
  std::map<const Feature*, size_t> uses;
  Features repeated;
  for (size_t site = 0; site < candidate.sites.size(); ++site) {
    const Clause& condition = candidate.sites[site];
    if (size_of(condition) == 0 || model.sites[site].in_declaration ||
        std::ranges::any_of(seen, [&](const Clause* other) { return *other == condition; }))
      continue;
    seen.push_back(&condition);
    for (const Token& token : condition) {
      if (token.is_test() && token.feature->nodes > 2 && !token.balanced &&
          ++uses[token.feature] == 2)
        repeated.push_back(token.feature);
    }
  }
  std::ranges::stable_sort(repeated, {}, &Feature::nodes);
  Names names;
  for (const Feature* feature : repeated) {
    const Expr value = spelt(feature, names);
    const std::string stem = name_for(value);
    if (stem.size() > longest_name && print(value).size() <= 2 * longest_name) continue;
    const std::string name = fresh_name(model, names, stem);
    answers.lets.emplace_back(names[feature] = name, value);
  }
  return names;
}

Expr spelt_factor(const Token& token, const Expr& feature, Expr size) {
  const std::string unit = token.feature->type().unit.text();
  if (token.feature->is_flag()) return call_expr("times", {std::move(size), feature});
  if (token.step) {
    const Expr at = number_expr(*token.step, unit);
    return call_expr("times", {std::move(size), call_expr(token.above ? ">" : "<", {feature, at})});
  }
  const Summary& scale = token.feature->scale;
  const auto number = [&](double x) {
    return number_expr(x, token.feature->converted ? unit : "");
  };
  if (token.feature->is_power()) {
    const Expr usual = number(round_within(std::exp(scale.centre), 1e-6));
    const Expr& age = feature.args[0];
    return call_expr("power",
                     {scale.centre == 0 ? age : call_expr("/", {age, usual}), std::move(size)});
  }
  Expr x = std::isinf(scale.high)
               ? feature
               : call_expr("clamp", {feature, number(scale.low), number(scale.high)});
  if (scale.centre != 0)
    x = call_expr(scale.centre > 0 ? "-" : "+", {x, number(std::fabs(scale.centre))});
  return call_expr(token.location < 0 ? "halving" : "doubling", {x, std::move(size)});
}

Expr spelt_predicate(const Clause& condition, size_t place, const Style& style,
                     const Names& names) {
  const Token& token = condition[place];
  if (token.kind <= Kind::True) return name_expr(token.kind == Kind::True ? "true" : "false");
  if (token.kind == Kind::Flag) {
    const Expr flag = spelt(token.feature, names);
    return token.above ? flag : call_expr("not", {flag});
  }
  const Shown own = shown(condition, place, style);
  // A logarithm held a short number only to within rounding.
  const double error = token.kind == Kind::Compare ? 0 : 1e-9 * std::fabs(own.value);
  const auto written = [&](double Token::* which, const Shown& how, Expr plain) {
    return style.number ? style.number(token, which, how) : std::move(plain);
  };
  Expr number = token.balanced ? Expr()
                               : written(&Token::location, own,
                                         number_expr(round_within(own.value, error), own.unit));
  if (token.kind == Kind::Chance) return call_expr("chance", {number});
  const Expr feature = spelt(token.feature, token.balanced ? Names() : names);
  if (token.kind == Kind::Factor) return spelt_factor(token, feature, std::move(number));
  const Expr width =
      written(&Token::width, {token.width, own.unit, std::identity()},
              number_expr(token.width, token.balanced || token.feature->converted ? own.unit : ""));
  const Expr test = call_expr(token.above != token.when_missing ? ">" : "<",
                              token.balanced ? std::vector{feature.args[0], feature.args[1], width}
                                             : std::vector{feature, number, width});
  return token.when_missing ? call_expr("not", {test}) : test;
}

Expr spelt(const Clause& condition, const Style& style, const Names& names) {
  using Parts = std::pair<Kind, std::vector<Expr>>;
  const auto closed = [](Parts parts) {
    auto& [kind, exprs] = parts;
    // A chance reads best after the tests that it qualifies, and a plain condition before them.
    std::ranges::stable_sort(exprs, {}, [&, rate = kind == Kind::Times](const Expr& part) {
      if (part.is_call("chance") || part.is_call("hazard")) return rate ? -1 : 2;
      return print(part).find(" soft ") != std::string::npos ? 1 : 0;
    });
    Expr whole = kind == Kind::Times ? exprs[0].args[0] : exprs[0];
    for (size_t i = 1; i < exprs.size(); ++i)
      whole = call_expr(kind == Kind::And  ? "and"
                        : kind == Kind::Or ? "or"
                                           : "*",
                        {whole, exprs[i]});
    return kind == Kind::Times ? call_expr("hazard", {whole}) : whole;
  };
  return closed(fold(
      condition,
      [&](const Token& token, size_t place) {
        return Parts{token.kind, {spelt_predicate(condition, place, style, names)}};
      },
      [&](Kind kind, const Parts& a, const Parts& b) {
        Parts both{kind, {}};
        for (const Parts* side : {&a, &b}) {
          for (const Expr& part : side->first == kind ? side->second : std::vector{closed(*side)})
            both.second.push_back(part);
        }
        return both;
      }));
}

}  // namespace

void round_numbers(Candidate& candidate, const Style& style,
                   const std::function<bool(Candidate&)>& acceptable) {
  const double reach = acceptable ? 1 : 0.03;
  // A number that is short as a rate would not be as a chance.
  for (Clause& condition : candidate.sites) {
    for (size_t place = 0; place + 1 < condition.size(); ++place) {
      if (condition[place].kind == Kind::Chance && condition[place + 1].kind == Kind::Factor)
        condition[place].tie = mix(condition[place].tie, 0);
    }
  }
  std::set<Tie> done{0};
  for (size_t site = 0; site < candidate.sites.size(); ++site) {
    for (size_t place = 0; place < candidate.sites[site].size(); ++place) {
      Token token = candidate.sites[site][place];
      if (!done.insert(token.tie).second) continue;
      const auto put = [&](const Token& moved) {
        for (Clause& condition : candidate.sites) copy_numbers({moved}, condition);
      };
      const auto round = [&](double Token::* number, const Shown& own, double most) {
        Token moved = token;
        const auto is_near = [&](double value) {
          moved.*number = own.to_location(value);
          if (!(std::fabs(moved.*number - token.*number) <= reach * most) ||
              moved.location < token.least || moved.location > token.most)
            return false;
          put(moved);
          return !acceptable || acceptable(candidate);
        };
        token.*number = own.to_location(roundest(own.value, is_near));
        put(token);
      };
      const bool compares = token.kind == Kind::Compare;
      round(&Token::location, shown(candidate.sites[site], place, style),
            compares                     ? 2 * token.width
            : token.kind == Kind::Factor ? std::fabs(token.location) / 3
                                         : 0.5);
      if (compares) round(&Token::width, {token.width, "", std::identity()}, token.width / 2);
    }
  }
}

Expr spelt(const Clause& condition, const Style& style) { return spelt(condition, style, {}); }

void answer_sites(const Outline& outline, const Candidate& candidate, const Style& style, bool open,
                  Answers& answers) {
  const Model& model = outline.model();
  const Names names = open ? Names() : name_features(model, candidate, answers);
  for (size_t site = 0; site < candidate.sites.size(); ++site) {
    const Site& hole = model.sites[site];
    if (open && hole.kind != Site::Kind::Condition) continue;
    Expr condition = spelt(candidate.sites[site], style, hole.in_declaration ? Names() : names);
    const std::vector<size_t>& rules = outline.rules_of(site);
    if (!hole.in_declaration && rules.size() == 1 && is_constant(candidate.sites[site], false) &&
        !outline.is_live(rules[0], candidate.sites)) {
      condition = call_expr("chance", {number_expr(style.unseen)});
      answers.unseen.insert(rules[0]);
    }
    answers.holes[hole.key] =
        open ? Expr{.kind = Expr::Kind::Search, .args = {condition}} : condition;
  }
  answers.priority = candidate.priority;
}

}  // namespace pilot
