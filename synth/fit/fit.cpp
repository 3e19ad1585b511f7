#include "synth/fit/fit.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "runtime/metrics/figures.hpp"
#include "synth/fit/baum_welch.hpp"
#include "synth/fit/tuning.hpp"
#include "synth/objective/description.hpp"

namespace pilot {
namespace {

using Role = Parameter::Role;

constexpr double sharpness = Tuning().final_sharpness;

}  // namespace

double final_leak(const Table& table) { return table.labels.empty() ? 1e-100 : impossible_switch; }

NumberFit::NumberFit(const Model& model, const Table& table, std::vector<double> start, double leak,
                     double label_noise)
    : values(std::move(start)),
      likelihood(model, table, leak, label_noise),
      model_(model),
      table_(table),
      domains_(domains_of(model, table, values)),
      described_(values.size()) {
  for (size_t i = 0; i < values.size(); ++i) {
    if (!likelihood.reads(i)) continue;
    Domain& domain = domains_[i];
    free_.push_back(i);
    described_[i] = domain.role == Role::Softness;
    // Only EM knows which laws rest on atoms. It has stopped those at this floor, as it was in the
    // frames that EM saw, and has left the others free to be narrower.
    if (domain.grain && values[i] > domain.grain->atom_floor / 3)
      domain.low = std::max(domain.low, std::min(values[i], domain.grain->atom_floor));
  }
}

double NumberFit::length(std::span<const double> point) const {
  double nats = 0;
  for (const size_t i : free_)
    nats += described_[i] ? sharpness * sharpness_length(domains_[i].scale, point[i]) : 0;
  return nats;
}

Likelihood::Result NumberFit::with_gradient(std::span<const double> point) const {
  Likelihood::Result result = likelihood.with_gradient(point);
  result.value -= length(point);
  for (const size_t i : free_)
    result.gradient[i] -=
        described_[i] ? sharpness * sharpness_slope(domains_[i].scale, point[i]) / point[i] : 0;
  return result;
}

bool NumberFit::at_floor(size_t parameter) const {
  const Domain& domain = domains_[parameter];
  return domain.role == Role::Spread && likelihood.reads(parameter) &&
         values[parameter] < std::max(1.01 * domain.low, 1e-6 * domain.scale);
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
  const Likelihood::Result result = likelihood.with_gradient(values);
  // The numbers of an action with no frames have errors so large that a step would run away.
  const bool all_used = std::ranges::min(result.visits) > 1;
  std::vector<double> steps(values.size());
  for (const size_t i : free_) {
    const Role role = domains_[i].role;
    const double error = 1 / (std::sqrt(result.information[i]) * stretch(i, values[i]));
    double most = role >= Role::Softness                                     ? 1
                  : role <= Role::Offset && std::isfinite(error) && all_used ? error
                                                                             : domains_[i].scale;
    if (const auto width = width_of(i)) most = std::min(most, 2 * values[*width]);
    steps[i] = std::min(error, most);
  }
  return steps;
}

// A round of EM costs a fraction of a gradient, and takes a rare switch's chance home at once.
void NumberFit::improve_plain_chain(const Effort& effort) {
  if (!is_plain_chain(model_) || parameters_in(model_.graph, model_.evidence).empty()) return;
  const Laws laws(model_, table_, values);
  const BaumWelch em(laws, [&] { return effort.interrupted && effort.interrupted(); });
  Hmm hmm = em.from_chain(values);
  em.improve(hmm, std::min(effort.evaluations, fit_tuning.rounds), -infinity, effort.tolerance);
  std::vector<double> found = with_chances(model_, table_, hmm);
  if (likelihood.value(found) > likelihood.value(values)) values = std::move(found);
}

double NumberFit::improve(const Effort& effort) {
  for (const size_t i : free_) values[i] = moved(i, values[i], 0);
  improve_plain_chain(effort);
  Effort round = effort;
  // Short rounds at first, since the standard errors at a poor start are far off.
  double reached = -infinity;
  for (size_t left = effort.evaluations, share = 15; left > 0; share *= 2) {
    round.evaluations = std::min(left, share);
    const std::vector<double> steps = step_sizes();
    std::vector<Coordinate> distances;
    for (const size_t i : free_) {
      Coordinate& distance = distances.emplace_back(0, steps[i]);
      if (!is_positive(domains_[i].role)) continue;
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
        grid.push_back(values[i] + domains_[i].scale * 1e-2 * std::sinh(k / 40.0));
    }
    grid.erase(std::unique(grid.begin(), grid.end()), grid.end());
    grid.insert(grid.begin(), grid.front() - domains_[i].scale);
    grid.push_back(grid.back() + domains_[i].scale);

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
      if (is_positive(domains_[i].role) && round < 0.99 * domains_[i].low) return false;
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
