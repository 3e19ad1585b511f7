#include "synth/analysis/folds.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "runtime/eval/parallel.hpp"
#include "synth/analysis/baselines.hpp"
#include "synth/random.hpp"

namespace pilot {
namespace {

std::optional<Fold> learn_fold(const Model& sketch, const Split& data, const Settings& settings) {
  if (settings.interrupted()) return std::nullopt;
  Synthesis found = synthesize(sketch, data.training, settings);
  if (found.stop == Stop::Interrupted) return std::nullopt;
  Fold fold{.policy = std::move(found.policy)};
  for (const Group& group : data.held_out.groups()) fold.held_out.push_back(group.name);
  const auto add = [&](const std::string& name, const Model& model, size_t parameters) {
    fold.assessed.push_back(assess(name, model, parameters, data.training, &data.held_out));
    fold.by_group.push_back(fit_by_group(model, data.held_out));
  };
  add("policy", fold.policy, found.parameters);
  for (const auto& [name, model] : baselines_of(fold.policy, data.training))
    add(name, model, found.observed_parameters + model.rules.size());
  return fold;
}

// The sum of each group's part. Its interval is that of the mean a frame, times the frames.
Pooled pooled_sum(const std::vector<Fit>& fits, const auto& part) {
  double sum = 0;
  std::vector<Influence> groups;
  for (size_t g = 0; g < fits.size(); ++g) {
    groups.push_back({part(g), static_cast<double>(fits[g].figures.frames)});
    sum += groups.back().pull;
  }
  return around(sum, groups);
}

std::optional<double> accuracy_of(const Confusion& confusion) {
  double right = 0;
  double all = 0;
  for (size_t a = 0; a < confusion.size(); ++a) {
    right += static_cast<double>(confusion[a][a]);
    for (const size_t count : confusion[a]) all += static_cast<double>(count);
  }
  return all > 0 ? std::optional(right / all) : std::nullopt;
}

Confusion combined(Confusion whole, const Confusion& part, const auto& operation) {
  for (size_t a = 0; a < part.size(); ++a)
    std::ranges::transform(whole[a], part[a], whole[a].begin(), operation);
  return whole;
}

// A figure of all groups' confusion. A group's pull shows in what the figure is without it.
std::optional<Pooled> pooled_agreement(const std::vector<Fit>& fits, size_t actions,
                                       std::optional<double> (*figure)(const Confusion&)) {
  Confusion whole(actions, std::vector<size_t>(actions));
  double labelled = 0;
  for (const Fit& fit : fits) {
    whole = combined(std::move(whole), fit.figures.confusion, std::plus());
    labelled += static_cast<double>(fit.figures.labelled_frames);
  }
  const std::optional<double> value = figure(whole);
  if (!value) return std::nullopt;
  std::vector<Influence> groups;
  for (const Fit& fit : fits) {
    const double share = static_cast<double>(fit.figures.labelled_frames) / labelled;
    const double without =
        figure(combined(whole, fit.figures.confusion, std::minus())).value_or(*value);
    groups.push_back({(*value - without) * (1 - share), share});
  }
  const Pooled pooled = around(*value, groups);
  return Pooled{*value, std::max(pooled.low, figure == accuracy_of ? 0.0 : -1.0),
                std::min(pooled.high, 1.0)};
}

std::vector<PooledFit> pooled_fits(const std::vector<Fold>& folds) {
  const auto fits_of = [&](size_t model) {
    std::vector<Fit> fits;
    for (const Fold& fold : folds) {
      for (const GroupFit& group : fold.by_group[model]) fits.push_back(group.fit);
    }
    return fits;
  };
  const std::vector<Fit> own = fits_of(0);
  const size_t actions = folds[0].policy.actions.size();
  std::vector<PooledFit> all;
  for (size_t model = 0; model < folds[0].assessed.size(); ++model) {
    const std::vector<Fit> fits = fits_of(model);
    all.push_back(
        {folds[0].assessed[model].name,
         pooled_sum(fits, [&](size_t g) { return fits[g].log_likelihood; }),
         pooled_sum(fits, [&](size_t g) { return own[g].log_likelihood - fits[g].log_likelihood; }),
         pooled_agreement(fits, actions, accuracy_of),
         pooled_agreement(fits, actions, cohens_kappa)});
  }
  return all;
}

}  // namespace

void check_folds(const Table& table, size_t count) {
  if (const size_t groups = table.groups().size(); groups < count) {
    throw UserError(fmt::format(
        "{} folds need as many groups, and the data has {}; a group is what the `group` "
        "line names, or else a recording",
        count, groups));
  }
}

std::optional<CrossValidation> cross_validate(const Model& sketch, const Model& policy,
                                              const Table& table, size_t count, Settings settings) {
  check_folds(table, count);
  // A fold's policy is no result to save or to show.
  settings.checkpoint = {};
  settings.progress = Settings().progress;
  std::vector<Group> groups = table.groups();
  Random(settings.seed).shuffle(groups);
  std::vector<std::optional<Fold>> folds(count);
  parallel_for(count, [&](size_t k) {
    folds[k] = learn_fold(sketch, split(table, groups, [&](size_t g) { return g % count == k; }),
                          settings);
  });
  CrossValidation result;
  for (std::optional<Fold>& fold : folds) {
    if (!fold) return std::nullopt;
    result.folds.push_back(std::move(*fold));
  }
  result.pooled = pooled_fits(result.folds);
  std::vector<const Model*> policies;
  policies.reserve(count);
  for (const Fold& fold : result.folds) policies.push_back(&fold.policy);
  result.recurrences = recurrences(policy, policies);
  return result;
}

}  // namespace pilot
