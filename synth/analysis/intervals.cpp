#include "synth/analysis/intervals.hpp"

#include <algorithm>
#include <utility>

#include "runtime/eval/parallel.hpp"
#include "synth/analysis/curvature.hpp"
#include "synth/fit/start.hpp"
#include "synth/objective/labels.hpp"

namespace pilot {
namespace {

using Role = Parameter::Role;

constexpr double allowed_loss = 1.92;     // nats: half of the chi-square for 95 %
constexpr double edge_loss = 3;           // no event in n tries bounds a chance by 3 / n
constexpr size_t least_evaluations = 30;  // of a fit

// How far one can go while `fits` holds, which it does at 0, to within a per cent.
double reach_while(double step, const std::function<bool(double)>& fits) {
  double near = 0;
  double far = step;
  for (int doublings = 0; fits(far); far *= 2) {
    if (++doublings == 12) return std::copysign(infinity, step);
    near = far;
  }
  for (int halvings = 0; halvings < 7; ++halvings) {
    const double middle = (near + far) / 2;
    (fits(middle) ? near : far) = middle;
  }
  return (near + far) / 2;
}

// Where a threshold splits the data cleanly the likelihood is flat between two walls, and its
// curvature says nothing. The walls are then looked for.
void bound_clean_split(const NumberFit& fit, size_t threshold, size_t width, double most,
                       std::vector<Interval>& result) {
  const double usual = fit.values[width];
  const auto fits = [&](double shift, double factor) {
    std::vector<double> point = fit.values;
    point[threshold] += shift;
    point[width] *= factor;
    return fit.likelihood.value(point) > most - allowed_loss;
  };
  if (!fits(0, 1.0 / 16)) return;
  const auto fits_shifted = [&](double shift) {
    return std::ranges::any_of(std::array{1.0 / 16, 0.25, 1.0, 2.0},
                               [&](double factor) { return fits(shift, factor); });
  };
  result[threshold].low = fit.values[threshold] + reach_while(-usual, fits_shifted);
  result[threshold].high = fit.values[threshold] + reach_while(usual, fits_shifted);
  const double middle =
      (result[threshold].low + result[threshold].high) / 2 - fit.values[threshold];
  result[threshold].best = result[width].best = NAN;
  result[width].low = 0;
  result[width].high =
      usual * (1 + reach_while(1, [&](double more) {
                 return fits(0, 1 + more) || (std::isfinite(middle) && fits(middle, 1 + more));
               }));
}

// The same where a chance or a size runs to the end of its range, as for a switch that never
// occurs.
void bound_at_edge(const NumberFit& fit, size_t i, double most, Interval& interval) {
  const auto moved = [&](double distance) { return fit.moved(i, fit.values[i], distance); };
  const auto fits = [&](double distance) {
    std::vector<double> point = fit.values;
    point[i] = moved(distance);
    return fit.likelihood.value(point) > most - edge_loss;
  };
  const bool down = fits(-30);
  if (down == fits(30)) return;
  (down ? interval.high : interval.low) = moved(reach_while(down ? 1 : -1, fits));
}

// A sample, if all the passes over the whole table would take many seconds.
std::optional<Table> affordable_part(const Model& model, const Table& table, size_t passes) {
  double ages = 0;
  for (size_t a = 0; a < model.actions.size(); ++a)
    ages += static_cast<double>(model.longest_dwell(a));
  const double cost = static_cast<double>(passes) * (1 + hidden_share(table) * (3 + ages / 10));
  const auto frames = static_cast<size_t>(std::max(30'000.0, 2e7 / cost));
  // Wider intervals are too high a price for a small saving.
  return table.frames() > 4 * frames ? working_part(table, frames) : std::nullopt;
}

// A sharp threshold that lies far from the data has no slope to follow, so it starts afresh too.
void find_optimum(const Model& model, const Table& table, NumberFit& fit) {
  const std::vector<double> information = fit.likelihood.with_gradient(fit.values).information;
  Model fresh = model;
  bool stranded = false;
  for (size_t i = 0; i < information.size(); ++i) {
    const auto width = fit.width_of(i);
    if (!width || information[i] * std::pow(fit.values[*width], 2) > 1e-6) continue;
    fresh.parameters[i].start = fresh.parameters[*width].start = std::nullopt;
    stranded = true;
  }
  const Effort effort{std::clamp<size_t>(2'000'000 / table.frames(), least_evaluations, 200), 0.01};
  const double reached = fit.improve(effort);
  if (!stranded) return;
  std::vector<double> found = std::exchange(fit.values, first_guess(fresh, table));
  if (!(fit.improve(effort) > reached + allowed_loss)) fit.values = std::move(found);
}

}  // namespace

Intervals intervals(const Model& reopened, const Table& table) {
  std::vector<double> values;
  for (const Parameter& parameter : reopened.parameters)
    values.push_back(parameter.start.value_or(1));
  if (values.empty()) return {};
  const Passes passes(reopened, table);
  const auto part = affordable_part(reopened, table, passes.count + least_evaluations);
  const Table& sample = part ? *part : table;
  NumberFit fit(reopened, sample, values, final_leak(sample));
  find_optimum(reopened, sample, fit);
  const std::vector<double> reaches = settle(fit, reopened, sample, passes);
  const double most = fit.likelihood.value(fit.values);

  std::vector<Interval> result(values.size());
  parallel_for(values.size(), [&](size_t i) {
    const Role role = reopened.parameters[i].role;
    const bool by_ratio = role >= Role::Softness;
    const double best = fit.values[i];
    // Over more than a factor of 400, a curvature no longer describes the likelihood.
    if (const double reach = reaches[i]; reach > 0 && reach < (by_ratio ? 6 : infinity)) {
      result[i] = {values[i], fit.moved(i, best, -reach), fit.moved(i, best, reach), best};
      return;
    }
    result[i] = {values[i], by_ratio ? 0 : -infinity, role == Role::Probability ? 1 : infinity};
    if (by_ratio) bound_at_edge(fit, i, most, result[i]);
  });
  parallel_for(values.size(), [&](size_t i) {
    if (const auto width = fit.width_of(i)) bound_clean_split(fit, i, *width, most, result);
  });
  return {std::move(result), {sample.frames(), sample.groups().size()}};
}

}  // namespace pilot
