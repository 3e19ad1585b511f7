#include "synth/observe/means.hpp"

#include <fmt/format.h>

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/eval/evaluate.hpp"
#include "synth/features/statistics.hpp"
#include "synth/fit/tuning.hpp"
#include "synth/observe/wild.hpp"

namespace pilot {
namespace {

using Eigen::Index;

// Of the running means: the windows that the search for rules starts from.
constexpr std::array<size_t, 4> windows{4, 16, 64, 256};

std::string number(double value, double error, const Unit& unit) {
  return print(number_expr(round_within(value, error), unit.text()));
}

// The deviation of the finite values about 0.
double root_mean_square(const Series& values) {
  const Series finite = sorted_finite(values);
  double sum = 0;
  for (const double value : finite) sum += value * value;
  return finite.empty() ? 0 : std::sqrt(sum / static_cast<double>(finite.size()));
}

Series difference(Series a, const Series& b) {
  std::ranges::transform(a, b, a.begin(), std::minus());
  return a;
}

Series coalesced(Series a, const Series& b) {
  for (size_t t = 0; t < a.size(); ++t) a[t] = std::isnan(a[t]) ? b[t] : a[t];
  return a;
}

}  // namespace

std::string hole(double value, const Unit& unit) {
  return fmt::format("?({}){}", value, unit.text().empty() ? "" : " [" + unit.text() + "]");
}

struct Means::Regression {
  std::vector<Index> chosen;  // regressors
  Eigen::VectorXd coefficients;
  double length = 0;
  double score = -infinity;
};

Means::Means(Lowering& lowering, size_t output, const Table& whole, const Table& part,
             const Tuning& tuning, std::set<std::string>& taken)
    : tuning_(tuning),
      unit_(lowering.model.outputs[output].unit),
      values_(evaluate(lowering.model.graph, std::array{lowering.model.outputs[output].value},
                       part)[0]) {
  regressors_.push_back({Regressor::Kind::Constant, "", Series(part.frames(), 1)});
  add_past(lowering, output, part, taken);
  for (const Expr& feature : std::vector(lowering.model.features))
    add_feature(lowering, feature, whole, part);
}

// The past holds still in a gap, such as a blink. What happened there is then put down to an
// action, which rollouts will take too; they have no gaps, so they would miss a drift.
void Means::add_past(Lowering& lowering, size_t output, const Table& part,
                     std::set<std::string>& taken) {
  Graph& graph = lowering.model.graph;
  const std::string own = lowering.model.outputs[output].name;
  const auto declare = [&](const std::string& suffix, const std::string& text) {
    std::string name = own + "_" + suffix;
    while (!taken.insert(name).second) name += "_";
    return lets_.emplace_back(name, text).first;
  };
  const Series sorted = sorted_finite(values_);
  const double spread = summarize(sorted).spread;
  centre_ = sorted.empty() ? 0 : round_within(sorted[sorted.size() / 2], spread / 20);
  const std::string centre = number(centre_, 0, unit_);

  const Term previous{&graph, graph.over(Op::Lag, lowering.model.outputs[output].value, 1)};
  const auto running_mean = [&](size_t frames) {
    return fmt::format("ema(prev({}), {}), {}", own, frames, centre);
  };
  unseen_name_ = declare("unseen", fmt::format("missing(ema(prev({}), 1))", own));
  last_name_ = declare("last", fmt::format("coalesce(prev({}), {})", own, running_mean(1)));
  std::vector<std::string> names;
  std::vector roots{previous.id, graph.over(Op::Ema, previous.id, 1)};
  for (const size_t frames : windows) {
    names.push_back(
        declare(fmt::format("mean_{}", frames), "coalesce(" + running_mean(frames) + ")"));
    roots.push_back(graph.over(Op::Ema, previous.id, frames));
  }
  const std::vector<Series> past = evaluate(graph, roots, part);
  const Series constant(values_.size(), centre_);
  last_ = coalesced(coalesced(past[0], past[1]), constant);
  Series errors = difference(values_, last_);
  for (size_t t = 0; t < errors.size(); ++t) {
    unseen_.push_back(std::isnan(past[1][t]));
    if (!unseen_[t]) errors[t] = missing_value;
  }
  // A few first frames may have been lucky.
  unseen_spread_ = std::max({root_mean_square(errors), spread, 1e-300});

  // Bounded, or a rollout's wide steps would feed on themselves.
  const Term step = (previous - Term{&graph, graph.over(Op::Lag, previous.id, 1)})(Op::Abs);
  swing_ = evaluate(graph, std::array{graph.over(Op::Ema, step.id, windows[1])}, part)[0];
  const Summary swings = summarize(swing_);
  const double usual = round_within(swings.centre, swings.centre / 10);
  const double widest = round_within(swings.high, swings.high / 10);
  for (double& swing : swing_) swing = std::isnan(swing) ? usual : std::min(swing, widest);
  swing_name_ =
      declare("swing", fmt::format("min(coalesce(ema(abs(delta(prev({}))), {}), {}), {})", own,
                                   windows[1], number(usual, 0, unit_), number(widest, 0, unit_)));

  const double kinds = std::log(3.0);  // a target, a running mean or a feature
  regressors_.push_back(
      {Regressor::Kind::Target, "", difference(constant, last_), -centre_, kinds});
  for (size_t i = 0; i < names.size(); ++i) {
    regressors_.push_back({Regressor::Kind::RunningMean, names[i],
                           difference(coalesced(past[i + 2], constant), last_), 0,
                           kinds + std::log(double(names.size())) + tuning_.significance});
  }
}

void Means::add_feature(Lowering& lowering, const Expr& feature, const Table& whole,
                        const Table& part) {
  const Value value = lowering.lower(feature, {});
  const Graph& graph = lowering.model.graph;
  const bool flag = value.kind == Value::Kind::Condition;
  const std::array root{flag ? value.truth().p : value.node};
  if (graph.depends_on(Op::Param)[root[0]] || graph.depends_on(Op::Dwell)[root[0]]) return;
  const Series all = evaluate(graph, root, whole)[0];
  const Summary summary = summarize(all);
  if (summary.spread == 0) return;

  const Series raw = evaluate(graph, root, part)[0];
  const std::pair tame = tame_range(all);
  const auto beyond = [&](double x) { return x < tame.first || x > tame.second; };
  const double error = (tame.second - tame.first) / 100;
  const bool clamped = !flag && std::ranges::any_of(all, beyond);
  const std::string bounded = clamped ? fmt::format("clamp({}, {}, {})", print(feature),
                                                    number(tame.first, error, value.unit),
                                                    number(tame.second, error, value.unit))
                                      : print(feature);
  Regressor made{flag ? Regressor::Kind::Flag : Regressor::Kind::Number,
                 flag || clamped ? bounded : print_within(call_expr("*", {}), feature),
                 raw,
                 round_within(summary.centre, summary.spread / 20),
                 std::log(3.0 * double(lowering.model.features.size())) + tuning_.significance,
                 flag ? unit_ : unit_ * value.unit.power(-1)};
  if (std::ranges::any_of(all, [](double x) { return std::isnan(x); }))
    made.text = fmt::format("coalesce({}, {})", bounded, number(made.centre, 0, value.unit));
  for (double& x : made.values)
    x = std::isnan(x) ? 0 : std::clamp(x, tame.first, tame.second) - made.centre;
  regressors_.push_back(made);
  if (flag) return;
  // What starts from the previous value follows a feature by its change, even if the two drift
  // apart.
  made.kind = Regressor::Kind::Change;
  made.text = fmt::format("coalesce(delta({}), 0)", bounded);
  made.centre = 0;
  for (const Episode& episode : part.episodes) {
    for (size_t t = episode.end; t-- > episode.begin;) {
      const bool known = t > episode.begin && !std::isunordered(raw[t], raw[t - 1]);
      made.values[t] = known ? made.values[t] - made.values[t - 1] : 0;
    }
  }
  regressors_.push_back(std::move(made));
}

std::string Means::unless_unseen(const std::string& spread, const Series& weights) const {
  double count = 0;
  for (size_t t = 0; t < values_.size(); ++t)
    count += unseen_[t] && !std::isnan(values_[t]) ? weights[t] : 0;
  return fmt::format(
      "if {} then {} else {}", unseen(),
      count > 50 ? hole(unseen_spread_) : number(unseen_spread_, unseen_spread_ / 10, unit_),
      spread);
}

double Means::mean_swing(const Series& weights) const {
  return std::inner_product(weights.begin(), weights.end(), swing_.begin(), 1e-300) /
         std::accumulate(weights.begin(), weights.end(), 1e-300);
}

std::string Means::swinging(double usual, const Series& weights) const {
  return fmt::format("hypot({}, {} * {})", hole(0.6 * usual),
                     hole(std::min(0.8 * usual / mean_swing(weights), 10.0)), swing_name_);
}

Series Means::swings(const Series& weights) const {
  const double mean = mean_swing(weights);
  Series widths = swing_;
  for (double& width : widths) width = std::sqrt(0.36 + 0.64 * std::pow(width / mean, 2));
  return widths;
}

// Forward selection. Only the products with chosen regressors are needed, so many features are
// cheap.
Means::Regression Means::regress(const Series& weights, bool on_past) const {
  const auto frames = std::ssize(values_);
  Eigen::VectorXd weight = Eigen::VectorXd::Zero(frames);
  Eigen::VectorXd target = weight;
  for (Index t = 0; t < frames; ++t) {
    const double value = values_[t] - (on_past ? last_[t] : centre_);
    if (!std::isfinite(value) || (on_past && unseen_[t])) continue;
    std::tie(weight[t], target[t]) = std::pair(weights[t], value);
  }
  const double count = weight.sum() + 1e-9;
  const double squares = weight.cwiseProduct(target).dot(target);
  const auto size = std::ssize(regressors_);
  const auto column = [&](Index k) {
    return Eigen::VectorXd::Map(regressors_[k].values.data(), frames);
  };
  Eigen::MatrixXd products = Eigen::MatrixXd::Zero(size, size);
  Eigen::VectorXd agreement(size);
  const auto add_products = [&](Index k) {
    const Eigen::VectorXd weighted = weight.cwiseProduct(column(k));
    for (Index j = 0; j < size; ++j) products(j, k) = products(k, j) = weighted.dot(column(j));
  };
  for (Index k = 0; k < size; ++k) {
    agreement[k] = weight.cwiseProduct(column(k)).dot(target);
    products(k, k) = weight.cwiseProduct(column(k)).dot(column(k));
  }
  add_products(0);
  const auto solved = [&](std::vector<Index> chosen) {
    Regression made{std::move(chosen)};
    Eigen::MatrixXd own = products(made.chosen, made.chosen);
    own.diagonal() *= 1 + 1e-10;
    const Eigen::VectorXd wanted = agreement(made.chosen);
    if (!made.chosen.empty()) made.coefficients = own.ldlt().solve(wanted);
    for (const Index k : made.chosen)
      made.length += k == 0 ? 0 : regressors_[k].length + tuning_.reading_cost * count;
    const double left = std::max(squares - wanted.dot(made.coefficients), 1e-12 * squares + 1e-300);
    made.score = -count / 2 * std::log(left) - made.length -
                 double(made.chosen.size()) * std::log1p(count) / 2;
    return made;
  };

  Regression best = solved(on_past ? std::vector<Index>() : std::vector<Index>{0});
  for (size_t terms = 0; terms < fit_tuning.terms; ++terms) {
    const std::vector<Index> so_far = best.chosen;
    for (Index k = 0; k < size; ++k) {
      const auto kind = regressors_[k].kind;
      const bool is_step = kind == Regressor::Kind::RunningMean || kind == Regressor::Kind::Change;
      if (std::ranges::count(so_far, k) > 0 ||
          (!on_past && (is_step || kind == Regressor::Kind::Target)))
        continue;
      std::vector<Index> more = so_far;
      // The others have no natural zero, and so need a constant beside them.
      if (k != 0 && !is_step && std::ranges::count(more, 0) == 0) more.push_back(0);
      more.push_back(k);
      if (Regression trial = solved(more); trial.score > best.score) best = std::move(trial);
    }
    if (best.chosen == so_far) break;
    add_products(best.chosen.back());
  }
  return best;
}

// Given the mean rate, it is the exponent that has the same tangent there.
Mean Means::spelt(const Regression& regression, bool on_past, std::optional<double> rate) const {
  const double base = on_past ? 0 : centre_;
  Mean mean{.length = regression.length, .reads_past = on_past, .residuals = values_};
  for (size_t t = 0; t < values_.size(); ++t) mean.residuals[t] -= on_past ? last_[t] : base;
  std::optional<double> level;
  std::optional<double> pull;
  double shift = 0;
  std::string pulls;
  std::string lines;
  for (size_t i = 0; i < regression.chosen.size(); ++i) {
    const Regressor& term = regressors_[regression.chosen[i]];
    const double b = regression.coefficients[Index(i)];
    for (size_t t = 0; t < values_.size(); ++t) mean.residuals[t] -= b * term.values[t];
    shift -= b * term.centre;
    const std::string sign = b < 0 ? " - " : " + ";
    const std::string size = hole(std::fabs(b) / rate.value_or(1), term.unit);
    switch (term.kind) {
      case Regressor::Kind::Constant: level = base + b; break;
      case Regressor::Kind::Target: pull = b; break;
      case Regressor::Kind::RunningMean:
        pulls += fmt::format("{}{} * ({} - {})", sign, size, term.text, last());
        break;
      case Regressor::Kind::Change:
      case Regressor::Kind::Number: lines += fmt::format("{}{} * {}", sign, size, term.text); break;
      case Regressor::Kind::Flag:
        lines += fmt::format("{}(if {} then {} else 0)", sign, term.text, size);
    }
  }
  // Beside a product, a bare number might take another unit.
  const Unit unit = lines.empty() ? Unit() : unit_;
  mean.text = on_past ? last() : "";
  if (pull) {
    mean.text +=
        fmt::format(" + {} * ({} - {})", hole(*pull), hole((*level + shift) / *pull), last());
  } else if (level) {
    mean.text += (on_past ? " + " : "") +
                 hole(rate ? std::log(*rate) - 1 + (*level + shift) / *rate : *level + shift, unit);
  }
  mean.text += pulls + lines;
  return mean;
}

Mean Means::best(const Series& weights, bool on_past) const {
  return spelt(regress(weights, on_past), on_past);
}

Mean Means::rate(const Series& weights) const {
  const Regression line = regress(weights, false);
  double count = 0;
  double sum = 0;
  for (size_t t = 0; t < values_.size(); ++t) {
    count += std::isfinite(values_[t]) ? weights[t] : 0;
    sum += std::isfinite(values_[t]) ? weights[t] * values_[t] : 0;
  }
  if (line.chosen.size() < 2 || !(sum > 0)) return {};
  Mean mean = spelt(line, false, sum / count);
  mean.text = "exp(" + mean.text + ")";
  return mean;
}

}  // namespace pilot
