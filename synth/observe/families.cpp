#include "synth/observe/families.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "runtime/eval/evaluate.hpp"
#include "synth/features/statistics.hpp"

namespace pilot {
namespace {

using Measure = Option::Measure;
using std::numbers::pi;

constexpr size_t most_codes = 12;

struct Moments {
  // Of `f(value)`, where that is finite.
  Moments(const Series& values, const Series& weights, auto f) {
    double squares = 0;
    for (size_t t = 0; t < values.size(); ++t) {
      const double x = weights[t] > 0 && !std::isnan(values[t]) ? f(values[t]) : missing_value;
      if (!std::isfinite(x)) continue;
      const double gap = x - mean;
      mean += gap * weights[t] / (count += weights[t]);
      squares += weights[t] * gap * (x - mean);
    }
    sd = std::max(std::sqrt(squares / (count + 1e-300)), 1e-12 * std::fabs(mean) + 1e-100);
  }
  Moments(const Series& values, const Series& weights)
      : Moments(values, weights, std::identity()) {}

  double count = 0;
  double mean = 0;
  double sd = 0;
};

// A scale that tails do not sway: the geometric mean of a normal residual is 0.53 deviations.
double core_scale(const Series& residuals, const Series& weights) {
  const Moments logs(residuals, weights, [](double r) { return std::log(std::fabs(r)); });
  return logs.count > 0 ? std::exp(logs.mean) / 0.53 : Moments(residuals, weights).sd;
}

// The weights as a fit of Student's t with 3 degrees of freedom would change them. Its scale is in
// proportion to `widths`.
Series without_tails(Series weights, Series residuals, const Series& widths) {
  std::ranges::transform(residuals, widths, residuals.begin(), std::divides());
  const double scale = core_scale(residuals, weights);
  double count = 0;
  double total = 1e-300;
  for (size_t t = 0; t < weights.size(); ++t) {
    weights[t] *= std::isnan(residuals[t]) ? 0 : 3 / (3 + std::pow(residuals[t] / scale, 2));
    count += weights[t];
    total += weights[t] /= widths[t] * widths[t];
  }
  for (double& weight : weights) weight *= count / total;
  return weights;
}

// By reweighted least squares. After one round, a few far jumps still buy terms that the fit of the
// law then sets to 0.
Mean robust(const Means& means, Mean mean, const Series& weights, const Series& widths) {
  for (int round = 0; round < 3; ++round)
    mean = means.best(without_tails(weights, mean.residuals, widths), mean.reads_past);
  return mean;
}

Option law(const std::string& family, const std::vector<std::string>& arguments,
           const Mean& mean = {}) {
  return {fmt::format("{}({})", family, fmt::join(arguments, ", ")),
          mean.length,
          family,
          Measure::Density,
          "",
          mean.length == 0 && !mean.reads_past,
          mean.reads_past};
}

std::string chance(double p) { return hole(std::clamp(p, 1e-6, 1 - 1e-6)); }

bool is_angle(const Unit& unit) { return unit.same_dimension(Unit::parse("rad", {})); }

}  // namespace

Families::Families(Lowering& lowering, size_t output, const Table& whole, const Table& part,
                   const Tuning& tuning, std::set<std::string>& taken)
    : means_(lowering, output, whole, part, tuning, taken),
      unit_(lowering.model.outputs[output].unit),
      swing_length_(tuning.significance) {
  const Series all =
      evaluate(lowering.model.graph, std::array{lowering.model.outputs[output].value}, whole)[0];
  Series distinct = sorted_finite(all);
  if (distinct.empty()) return;
  const size_t present = distinct.size();
  const Grain grain(all);
  lowest_ = distinct[0];
  heaped_zeros_ = lowest_ == 0 && distinct[present / 20] == 0;
  // A spread that is relative to the level could shrink onto a clamp near 0.
  positive_ = lowest_ == 0 || (lowest_ > 0 && !grain.clamped_below);
  resolution_ = grain.resolution;
  zero_width_ =
      grain.atom_floor > 0 ? std::sqrt(2 * pi) * grain.atom_floor : summarize(all).spread / 10;
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  if (!std::ranges::all_of(distinct, [](double x) { return x == std::floor(x); })) return;
  counts_ = lowest_ >= 0 && unit_.text().empty() && distinct.size() > 1;
  // With few frames for each, new data would bring other codes.
  if (distinct.size() > 1 && distinct.size() <= std::min(most_codes, present / 20))
    codes_ = distinct;
}

Option Families::plainest() const {
  const std::vector<Option> all = options(Series(means_.values().size(), 1));
  const auto offers = [&](const char* family) {
    return std::ranges::count(all, family, &Option::family) > 0;
  };
  if (offers("bernoulli")) return law("bernoulli", {"?"});
  // Whole numbers that are never small are more often readings than counts.
  if (offers("poisson") && lowest_ <= 1) return law("poisson", {"?"});
  if (offers("von_mises")) return law("von_mises", {"?", "?"});
  if (offers("gamma") && heaped_zeros_) return law("gamma", {"?", "?", "?"});
  if (offers("normal")) return law("normal", {"?", "?"});
  return all.back();
}

std::vector<Option> Families::options(const Series& weights) const {
  std::vector<Option> options;
  // A density says nothing sensible about two or three codes.
  if (codes_.empty() || codes_.size() > 3) {
    add_unbounded(weights, options);
    if (positive_ && !counts_) add_positive(weights, options);
    if (is_angle(unit_)) add_angles(weights, options);
  }
  add_discrete(weights, options);
  // Each number takes half the logarithm of the frames that it describes, as a rule's does.
  const double per_number = std::log1p(Moments(means_.values(), weights).count) / 2;
  for (Option& option : options) {
    const auto numbers =
        std::ranges::count(option.text, '?') - (option.family == "categorical" ? 1 : 0);
    option.length += static_cast<double>(numbers) * per_number;
  }
  return options;
}

void Families::add_unbounded(const Series& weights, std::vector<Option>& options) const {
  const auto with = [&](Mean mean, bool tails, bool swings = false) {
    const double scale =
        tails ? core_scale(mean.residuals, weights) : Moments(mean.residuals, weights).sd;
    std::string spread = swings ? means_.swinging(scale, weights) : hole(scale);
    if (mean.reads_past) spread = means_.unless_unseen(spread, weights);
    if (swings) mean.length += swing_length_;
    return tails ? law("student_t", {mean.text, spread, hole(5)}, mean)
                 : law("normal", {mean.text, spread}, mean);
  };
  for (const bool on_past : {false, true}) {
    const Mean mean = means_.best(weights, on_past);
    options.push_back(with(mean, false));
    const Mean steady = robust(means_, mean, weights, Series(weights.size(), 1));
    options.push_back(with(steady, true));
    options.back().light = with(steady, false).text;
    if (!on_past) continue;
    const Mean swinging = robust(means_, steady, weights, means_.swings(weights));
    options.push_back(with(swinging, true, true));
    options.back().light = with(swinging, false, true).text;
  }
}

void Families::add_positive(const Series& weights, std::vector<Option>& options) const {
  const Series& values = means_.values();
  const Moments above(values, weights, [](double x) { return x > 0 ? x : missing_value; });
  const std::string mean = hole(std::max(above.mean, above.sd / 100));
  if (lowest_ > 0) {
    const Moments logs(values, weights, [](double x) { return std::log(x); });
    options.push_back(law("gamma", {mean, hole(above.sd)}));
    options.push_back(law("lognormal", {hole(logs.mean), hole(logs.sd)}));
    return;
  }
  const Moments zero(values, weights, [](double x) { return x == 0 ? 1.0 : 0.0; });
  Option& option = options.emplace_back(law("gamma", {mean, hole(above.sd), chance(zero.mean)}));
  option.measure = Measure::DensityOrZero;
  option.length += zero.mean * zero.count * std::log(zero_width_ + 1e-300);
}

void Families::add_angles(const Series& weights, std::vector<Option>& options) const {
  const double turn = unit_.in(Unit::parse("rad", {}));
  // The mean direction, counted from `least`, and Banerjee's estimate of the concentration.
  const auto circular = [&](const Series& angles, double least) {
    const double x = Moments(angles, weights, [&](double a) { return std::cos(a * turn); }).mean;
    const double y = Moments(angles, weights, [&](double a) { return std::sin(a * turn); }).mean;
    const double r = std::clamp(std::hypot(x, y), 0.01, 1 - 1e-9);
    const double direction = std::atan2(y, x);
    return std::pair(hole((direction < least ? direction + 2 * pi : direction) / turn),
                     hole(r * (2 - r * r) / (1 - r * r)));
  };
  const auto [direction, concentration] = circular(means_.values(), lowest_ >= 0 ? 0 : -pi);
  options.push_back(law("von_mises", {direction, concentration}));
  Series turns = means_.values();
  std::ranges::transform(turns, means_.last_values(), turns.begin(), std::minus());
  const auto [drift, steadiness] = circular(turns, -pi);
  for (const std::string& mean : {means_.last(), means_.last() + " + " + drift}) {
    options.push_back(law(
        "von_mises", {mean, fmt::format("if {} then 0.01 else {}", means_.unseen(), steadiness)},
        {.reads_past = true}));
  }
}

void Families::add_discrete(const Series& weights, std::vector<Option>& options) const {
  const size_t first = options.size();
  const Series& values = means_.values();
  const Moments all(values, weights);
  if (codes_ == Series{0, 1}) {
    options.push_back(law("bernoulli", {chance(all.mean)}));
    return;
  }
  if (counts_) {
    options.push_back(law("poisson", {hole(std::max(all.mean, 1e-6))}));
    if (const Mean rate = means_.rate(weights); !rate.text.empty())
      options.push_back(law("poisson", {rate.text}, rate));
  }
  std::vector<std::string> shares;
  for (const double code : codes_) {
    const Moments own(values, weights, [&](double x) { return x == code ? 1.0 : 0.0; });
    shares.push_back(fmt::format("{} = {}", code, chance(own.mean)));
  }
  if (!shares.empty()) options.push_back(law("categorical", shares));
  // On a grid of ones, a probability is a density.
  for (size_t i = first; i < options.size() && first > 0 && resolution_ > 1; ++i) {
    options[i].measure = Measure::Probability;
    options[i].length += all.count * std::log(resolution_);
  }
}

}  // namespace pilot
