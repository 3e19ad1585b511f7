#include "synth/analysis/curve.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pilot {
namespace {

constexpr size_t bin_count = 32;

// Of the finite values, by weight; NaN if they have none. It looks at 4,000 evenly spread draws.
std::vector<double> quantiles(const Series& values, auto weight, std::vector<double> shares) {
  const auto finite_weight = [&](size_t t) { return std::isfinite(values[t]) ? weight(t) : 0.0; };
  double total = 0;
  for (size_t t = 0; t < values.size(); ++t) total += finite_weight(t);
  const double step = total / 4000;
  Series draws;
  double owed = step / 2;
  for (size_t t = 0; t < values.size() && total > 0.01; ++t) {
    for (owed += finite_weight(t); owed >= step; owed -= step) draws.push_back(values[t]);
  }
  std::ranges::sort(draws);
  for (double& share : shares)
    share = draws.empty() ? missing_value : draws[std::lround(share * double(draws.size() - 1))];
  return shares;
}

}  // namespace

double Curve::probability(double value) const {
  const double excess = measure.above ? value - measure.threshold : measure.threshold - value;
  if (*softness == 0) return excess > 0 ? 1 : 0;
  return 1 / (1 + std::exp(-excess / *softness));
}

std::optional<Curve> curve_of(const Model& policy, const Table& table, const Explanation& seen,
                              size_t rule, const Comparison& comparison) {
  const auto measure = measure_of(policy, comparison);
  if (!measure) return std::nullopt;
  Curve curve{*measure, comparison.shown.text(),
              comparison.soft ? policy.graph.constant_value(*comparison.soft) : 0.0};
  if (curve.softness) *curve.softness *= measure->scale;
  const Occasions occasions(policy, table, seen, rule, comparison, *measure);
  const Series& values = occasions.values;
  const auto fired = [&](size_t t) { return occasions.counts[t].fired; };
  const auto tried = [&](size_t t) { return occasions.counts[t].tried; };

  // The scale takes in the firings and the turn of the curve, and some way beyond, where there is
  // data. Ratios have such long tails that all the data would squeeze the turn to nothing.
  const double centre = measure->threshold;
  const double turn = 5 * curve.softness.value_or(0);
  const auto all = quantiles(values, tried, {0.005, 0.995, 0.3, 0.7});
  const auto firings = quantiles(values, fired, {0.05, 0.95});
  const auto away = [&](double value) { return std::fabs(value - centre); };
  double reach = std::fmax(3 * turn, 1.5 * std::fmax(away(firings[0]), away(firings[1])));
  reach = std::fmax(reach, std::fmin(away(all[2]), away(all[3])));
  // Where the data is compact, all of it fits.
  const double whole = std::fmax(away(all[0]), away(all[1]));
  if (whole < 3 * reach) reach = std::fmax(reach, whole);
  if (reach == 0) reach = infinity;
  curve.low = std::fmin(centre - turn, std::clamp(all[0], centre - reach, centre + reach));
  curve.high = std::fmax(centre + turn, std::clamp(all[1], centre - reach, centre + reach));
  const double margin = curve.high > curve.low ? (curve.high - curve.low) / 25 : 1;
  curve.low -= margin;
  curve.high += margin;
  if (!std::isnormal(curve.high - curve.low)) return std::nullopt;

  curve.bins.resize(bin_count);
  double tries = 0;
  for (size_t t = 0; t < values.size(); ++t) {
    tries += tried(t);
    const double place = (values[t] - curve.low) / (curve.high - curve.low);
    if (!(place >= 0 && place < 1)) {
      curve.outside += tried(t);
      continue;
    }
    Curve::Bin& bin = curve.bins[static_cast<size_t>(place * bin_count)];
    bin.tried += tried(t);
    bin.fired += fired(t);
    bin.predicted += occasions.counts[t].predicted;
    bin.value += tried(t) * values[t];
  }
  if (tries > 0) curve.outside /= tries;
  for (Curve::Bin& bin : curve.bins) bin.value /= bin.tried;
  return curve;
}

}  // namespace pilot
