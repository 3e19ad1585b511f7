#include "synth/analysis/assessment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runtime/data/csv/text.hpp"
#include "runtime/eval/parallel.hpp"
#include "synth/analysis/baselines.hpp"
#include "synth/random.hpp"

namespace pilot {
namespace {

Fit fit_of(const Model& policy, const Table& table) {
  return fit_of(policy, table, replay(policy, table));
}

}  // namespace

Split split(const Table& table, const std::vector<Group>& groups,
            const std::function<bool(size_t)>& is_held_out) {
  std::array<std::vector<Episode>, 2> sides;
  for (size_t g = 0; g < groups.size(); ++g)
    std::ranges::copy(groups[g].episodes, std::back_inserter(sides[is_held_out(g) ? 1 : 0]));
  for (std::vector<Episode>& side : sides) std::ranges::sort(side, {}, &Episode::begin);
  return {table.subset(sides[0]), table.subset(sides[1])};
}

Split hold_out(const Table& table, double share, uint64_t seed) {
  const auto part_of = [&](size_t whole) {
    return std::clamp<size_t>(static_cast<size_t>(std::round(share * static_cast<double>(whole))),
                              1, whole - 1);
  };
  std::vector<Group> groups = table.groups();
  if (groups.size() == 1 && table.episodes.size() > 1) {
    throw UserError(fmt::format(
        "all episodes belong to the group {}, so none can be held out; without the `group` line, "
        "episodes are",
        csv::shown(groups[0].name)));
  }
  size_t held = 1;
  if (groups.size() > 1) {
    Random(seed).shuffle(groups);
    held = part_of(groups.size());
  } else if (table.frames() > 1) {
    groups.push_back(groups[0]);
    groups[0].episodes[0].end = groups[1].episodes[0].begin =
        table.frames() - part_of(table.frames());
  } else {
    throw UserError("one frame is too few to hold any out");
  }
  return split(table, groups, [&](size_t g) { return g + held >= groups.size(); });
}

Fit fit_of(const Model& policy, const Table& table, const Replay& replay) {
  Fit fit{figures(policy, table, replay)};
  const bool outputs_only = fit.figures.labelled_frames == 0 && fit.figures.log_likelihood;
  fit.log_likelihood = outputs_only
                           ? *fit.figures.log_likelihood * static_cast<double>(table.rows())
                           : joint_log_likelihood(policy, table, replay);
  return fit;
}

std::vector<GroupFit> fit_by_group(const Model& policy, const Table& table) {
  const std::vector<Group> groups = table.groups();
  std::vector<GroupFit> fits(groups.size());
  parallel_for(groups.size(), [&](size_t g) {
    fits[g] = {groups[g].name, fit_of(policy, table.subset(groups[g].episodes))};
  });
  return fits;
}

Breakdown break_down(const Model& policy, const Table& table) {
  Breakdown result{.step = seconds_a_frame(policy, table)};
  if (table.groups().size() > 1) result.groups = fit_by_group(policy, table);
  if (!table.labels.empty())
    result.switches =
        caught_switches(table, infer(policy, table, replay(policy, table), Mode::Policy));
  return result;
}

double Assessed::bic() const {
  return static_cast<double>(parameters) * std::log(static_cast<double>(training.figures.frames)) -
         2 * training.log_likelihood;
}

Assessed assess(std::string name, const Model& policy, size_t parameters, const Table& training,
                const Table* held_out) {
  Assessed result{std::move(name), parameters, fit_of(policy, training)};
  if (held_out != nullptr) result.held_out = fit_of(policy, *held_out);
  return result;
}

std::vector<Assessed> assess_baselines(const Model& policy, size_t parameters,
                                       const Table& training, const Table* held_out) {
  std::vector<Assessed> all;
  for (const auto& [name, model] : baselines_of(policy, training))
    all.push_back(assess(name, model, parameters + model.rules.size(), training, held_out));
  return all;
}

std::optional<std::string> shortfall(const Assessed& policy, const std::vector<Assessed>& baselines,
                                     bool by_kappa) {
  const auto kappa = [](const Assessed& one) {
    return one.held_out.value_or(one.training).figures.overall_kappa;
  };
  const auto fit = [](const Assessed& one) {
    return one.held_out.value_or(one.training).log_likelihood;
  };
  for (const Assessed& baseline : baselines) {
    // Less than a nat is a tie.
    if (fit(policy) > fit(baseline) + 1 || (by_kappa && kappa(policy) > kappa(baseline))) continue;
    return fmt::format("the rules do no better than the baseline \"{}\" on the {} data",
                       baseline.name, policy.held_out ? "held-out" : "training");
  }
  return std::nullopt;
}

}  // namespace pilot
