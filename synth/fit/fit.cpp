#include "synth/fit/fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/metrics/figures.hpp"
#include "synth/objective/description.hpp"

namespace pilot {
namespace {

using Role = Parameter::Role;

constexpr double least_share = 1e-8;  // of its anchor's spread, for a width or a spread
constexpr double sharpness = Tuning().final_sharpness;

}  // namespace

double final_leak(const Table& table) { return table.labels.empty() ? 1e-100 : impossible_switch; }

std::vector<double> anchor_values(const Model& model, const Table& table, size_t parameter,
                                  std::span<const double> values) {
  const auto anchor = model.parameters[parameter].anchor;
  if (!anchor) return {};
  Series all = std::move(evaluate(model.graph, std::array{*anchor}, table, values)[0]);
  const size_t stride = all.size() / 20'000 + 1;
  for (size_t i = 0; i < all.size() / stride; ++i) all[i] = all[i * stride];
  return sorted_finite(std::span(all).first(all.size() / stride));
}

NumberFit::NumberFit(const Model& model, const Table& table, std::vector<double> start, double leak,
                     double label_noise)
    : values(std::move(start)),
      likelihood(model, table, leak, label_noise),
      model_(model),
      table_(table),
      scales_(values.size(), 1),
      described_(values.size()) {
  std::map<NodeId, double> known;
  for (size_t i = 0; i < values.size(); ++i) {
    if (!likelihood.reads(i)) continue;
    const Parameter& parameter = model.parameters[i];
    free_.push_back(i);
    described_[i] = parameter.role == Role::Softness;
    if (!parameter.anchor || parameter.role >= Role::Shape) continue;
    const auto [scale, fresh] = known.try_emplace(*parameter.anchor);
    if (fresh) {
      const Summary summary = summarize(anchor_values(model, table, i, values));
      scale->second = summary.spread > 0    ? summary.spread
                      : summary.centre != 0 ? std::fabs(summary.centre)
                                            : 1;
    }
    scales_[i] = scale->second;
  }
}

double NumberFit::length(std::span<const double> point) const {
  double nats = 0;
  for (const size_t i : free_)
    nats += described_[i] ? sharpness * sharpness_length(scales_[i], point[i]) : 0;
  return nats;
}

Likelihood::Result NumberFit::with_gradient(std::span<const double> point) const {
  Likelihood::Result result = likelihood.with_gradient(point);
  result.value -= length(point);
  for (const size_t i : free_)
    result.gradient[i] -=
        described_[i] ? sharpness * sharpness_slope(scales_[i], point[i]) / point[i] : 0;
  return result;
}

double NumberFit::moved(size_t parameter, double from, double distance) const {
  const Role role = model_.parameters[parameter].role;
  if (role == Role::Probability) {
    return std::clamp(from / (from + (1 - from) * std::exp(-distance)), 1e-9, 1 - 1e-9);
  }
  if (!is_positive(role)) return from + distance;
  const double least = role == Role::Shape ? 1e-3 : least_share * scales_[parameter];
  return std::clamp(from * std::exp(distance), least, 1e8 * scales_[parameter]);
}

double NumberFit::stretch(size_t parameter, double value) const {
  const Role role = model_.parameters[parameter].role;
  return role == Role::Probability ? value * (1 - value) : is_positive(role) ? value : 1;
}

bool NumberFit::at_floor(size_t parameter) const {
  return model_.parameters[parameter].role == Role::Spread && likelihood.reads(parameter) &&
         values[parameter] < 100 * least_share * scales_[parameter];
}

std::optional<size_t> NumberFit::width_of(size_t threshold) const {
  const auto& all = model_.parameters;
  if (all[threshold].role != Role::Threshold) return std::nullopt;
  for (const size_t k : {threshold + 1, threshold - 1}) {
    if (k < all.size() && all[k].role == Role::Softness && all[k].anchor == all[threshold].anchor)
      return k;
  }
  return std::nullopt;
}

std::vector<double> NumberFit::step_sizes() const {
  const std::vector<double> information = likelihood.with_gradient(values).information;
  std::vector<double> steps(values.size());
  for (const size_t i : free_) {
    const Role role = model_.parameters[i].role;
    const double error = 1 / (std::sqrt(information[i]) * stretch(i, values[i]));
    double most = role >= Role::Softness                         ? 1
                  : role <= Role::Offset && std::isfinite(error) ? error
                                                                 : scales_[i];
    if (const auto width = width_of(i)) most = std::min(most, 2 * values[*width]);
    steps[i] = std::min(error, most);
  }
  return steps;
}

double NumberFit::improve(const Effort& effort) {
  for (const size_t i : free_) values[i] = moved(i, values[i], 0);
  Effort round = effort;
  // Short rounds at first, since the standard errors at a poor start are far off.
  double reached = -infinity;
  for (size_t left = effort.evaluations, share = 15; left > 0; share *= 2) {
    round.evaluations = std::min(left, share);
    const std::vector<double> steps = step_sizes();
    std::vector<Coordinate> distances;
    for (const size_t i : free_) {
      Coordinate& distance = distances.emplace_back(0, steps[i]);
      if (!is_positive(model_.parameters[i].role)) continue;
      distance.low = std::log(moved(i, values[i], -infinity) / values[i]);
      distance.high = std::log(moved(i, values[i], infinity) / values[i]);
    }
    std::vector<double> point = values;
    const auto move_to = [&](std::span<const double> x) {
      for (size_t k = 0; k < free_.size(); ++k)
        point[free_[k]] = moved(free_[k], values[free_[k]], x[k]);
    };
    const Minimum best = minimize(
        distances,
        [&](std::span<const double> x, std::span<double> gradient) {
          move_to(x);
          const Likelihood::Result result = with_gradient(point);
          for (size_t k = 0; k < free_.size(); ++k)
            gradient[k] = -result.gradient[free_[k]] * stretch(free_[k], point[free_[k]]);
          return -result.value;
        },
        round);
    move_to(best.point);
    values = point;
    left -= std::min(left, best.evaluations + 1);
    const double gain = -best.value - std::exchange(reached, -best.value);
    if (!(gain > 3 * effort.tolerance) || (effort.interrupted && effort.interrupted())) break;
  }
  return reached;
}

void NumberFit::scan_thresholds(const std::function<bool()>& interrupted) {
  for (const size_t i : free_) {
    const Parameter& parameter = model_.parameters[i];
    const bool has_width = i + 1 < values.size() && model_.parameters[i + 1].role == Role::Softness;
    const bool needs_scan =
        parameter.certain || (parameter.role == Role::Threshold && !has_width && !parameter.start);
    if (!needs_scan) continue;
    std::vector<double> grid =
        parameter.role == Role::Threshold ? anchor_values(model_, table_, i, values) : Series();
    if (grid.empty()) {
      for (int k = -400; k <= 400; ++k)
        grid.push_back(values[i] + scales_[i] * 1e-2 * std::sinh(k / 40.0));
    }
    grid.erase(std::unique(grid.begin(), grid.end()), grid.end());
    grid.insert(grid.begin(), grid.front() - scales_[i]);
    grid.push_back(grid.back() + scales_[i]);

    // The gaps between neighbours, on ever finer grids round the best.
    double best = objective();
    double chosen = values[i];
    for (size_t low = 0, high = grid.size() - 1, stride = 0; stride != 1 && !interrupted();) {
      stride = std::max<size_t>(1, (high - low) / 16);
      for (size_t gap = low; gap < high; gap += stride) {
        values[i] = grid[gap] / 2 + grid[gap + 1] / 2;
        const double value = objective();
        if (value > best) chosen = values[i];
        best = std::max(best, value);
      }
      const auto centre =
          std::min(static_cast<size_t>(std::ranges::upper_bound(grid, chosen) - grid.begin()),
                   grid.size() - 1);
      low = centre - std::min(centre, stride + 1);
      high = std::min(centre + stride, grid.size() - 1);
    }
    values[i] = chosen;
  }
}

void NumberFit::release_widths(const Effort& effort) {
  if (std::ranges::count(described_, true) == 0) return;
  const std::vector<double> before = values;
  const std::vector<bool> widths = std::exchange(described_, std::vector<bool>(values.size()));
  const double best = improve(effort);
  for (const size_t i : free_) {
    if (!widths[i]) continue;
    std::vector<double> sharper = values;
    sharper[i] /= 4;
    described_[i] = values[i] < before[i] && likelihood.value(sharper) > best - 0.01;
  }
  if (std::ranges::count(described_, true) == 0) return;
  values = before;
  improve(effort);
}

void NumberFit::shorten(double allowance, const std::function<bool()>& interrupted) {
  const std::vector<double> steps = step_sizes();
  // On much data the standard errors are exact enough, and a trial is dear.
  const bool affordable = table_.frames() * free_.size() < 1'000'000;
  double reached = affordable ? objective() : 0;
  for (const size_t i : free_) {
    const Parameter& parameter = model_.parameters[i];
    const double exact = values[i];
    const double error = steps[i] * stretch(i, exact);
    const bool checks = (affordable && !interrupted()) || parameter.certain;
    if (checks && !affordable) reached = objective();
    values[i] = roundest(exact, [&](double round) {
      if (is_positive(parameter.role) && round <= 0) return false;
      if (parameter.role == Role::Probability && (round <= 0 || round >= 1)) return false;
      const double estimate = 0.5 * std::pow((round - exact) / error, 2);
      if (!checks) return estimate <= allowance;
      if (estimate > 8 * allowance && !parameter.certain) return false;
      values[i] = round;
      const double value = objective();
      if (!(value >= reached - allowance)) return false;
      reached = value;
      return true;
    });
  }
}

}  // namespace pilot
