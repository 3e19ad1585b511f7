#include "synth/search/learner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lang/check/statements.hpp"
#include "runtime/infer/replay.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/fit/fit.hpp"
#include "synth/fit/start.hpp"
#include "synth/objective/emission.hpp"
#include "synth/search/translate.hpp"

namespace pilot {
namespace {

double to_within(double value, double error) {
  return roundest(value, [&](double round) { return std::fabs(round - value) <= error; });
}

// The weights of `start`, where it has holes, as probabilities that add up to 1.
void normalize_start(const Model& model, std::vector<double>& values) {
  const std::vector<double> first = first_probabilities(model, values);
  for (size_t a = 0; a < first.size(); ++a) {
    const Node& node = model.graph[model.first[a]];
    if (node.op == Op::Param) values[node.index()] = first[a];
  }
}

std::vector<std::string> remarks(const Model& model, const NumberFit& fit) {
  const Likelihood::Result result = fit.likelihood.with_gradient(fit.values);
  std::vector<std::string> notes;
  for (size_t a = 0; a < model.actions.size(); ++a) {
    if (result.visits[a] >= 0.5) continue;
    notes.push_back(fmt::format("no frame seems to be in {}, so the data says nothing about it",
                                model.actions[a].name));
  }
  if (result.switches < 0.5) {
    notes.emplace_back("no rule fires anywhere in the data: the action never seems to change");
  } else if (result.switches < 9.5) {
    notes.push_back(fmt::format(
        "the data holds only about {:.0f} switches, which is little to learn rules from",
        result.switches));
  }
  for (size_t i = 0; i < fit.values.size(); ++i) {
    if (!fit.at_floor(i)) continue;
    notes.emplace_back(
        "an output is exactly predictable under some action, so its spread stops at a floor");
    break;
  }
  return notes;
}

}  // namespace

Learner::Learner(const Program& sketch, const Table& part, const Settings& settings,
                 KernelCache& kernels)
    : settings_(settings), kernels_(kernels), lowering_(check(sketch)) {
  const Model& model = lowering_->model;
  if (has_numbers()) {
    values = first_fit(model, part, true, settings.interrupted);
  } else {
    values.assign(model.parameters.size(), 0.05 / static_cast<double>(model.actions.size()));
  }
  // With no `??`, the features' columns may not even be loaded.
  static const Table nothing;
  pool_ = std::make_unique<FeaturePool>(*lowering_, model.sites.empty() ? nothing : part, values);
  outline_ = std::make_unique<Outline>(model, *pool_);
  draft.order.resize(model.rules.size());
  std::iota(draft.order.begin(), draft.order.end(), 0);
  for (size_t site = 0; site < model.sites.size(); ++site)
    draft.sites.push_back(first_condition(site));
}

Clause Learner::first_condition(size_t site) {
  const Site hole = sketch().sites[site];
  if (hole.start) return read_condition(*lowering_, *pool_, *hole.start);
  if (hole.kind == Site::Kind::Condition) {
    return {outline_->rules_of(site).empty() ? constant_token(false)
                                             : chance_token(values[hole.parameter])};
  }
  for (const Feature* feature : pool_->given()) {
    if (feature->is_flag() || !outline_->allows(site, feature)) continue;
    const bool above = hole.kind == Site::Kind::Above;
    const double width = 10 * feature->spread;
    const double odds = chance_token(values[hole.parameter]).threshold;
    return {test_token(feature, above, feature->centre + (above ? -odds : odds) * width, width)};
  }
  throw UserError(hole.span, "there is no feature that varies in the data to put here");
}

std::unique_ptr<Scorer> Learner::scorer(const Table& table) const {
  return std::make_unique<Scorer>(*outline_, kernels_, table, values, free_run_weight_);
}

void Learner::weigh_free_run(const Table& table) {
  if (!sketch().evidence.empty()) return;
  const Realized realized(*lowering_, *outline_, draft, values);
  const auto value = [&](double weight) {
    return Likelihood(realized.model, table, impossible_switch,
                      free_run_costs(sketch(), table, weight))
        .value(realized.values);
  };
  free_run_weight_ = free_run_weight(sketch(), table, value(0) - value(1));
}

void Learner::refit(const Table& table, size_t evaluations) {
  const Realized realized(*lowering_, *outline_, draft, values);
  NumberFit fit(realized.model, table, realized.values, impossible_switch,
                free_run_costs(sketch(), table, free_run_weight_));
  fit.improve(
      {evaluations, 0.05 + 1e-5 * static_cast<double>(table.frames()), settings_.interrupted});
  realized.update(draft, fit.values);
  std::copy_n(fit.values.begin(), values.size(), values.begin());
}

std::vector<std::string> Learner::finish(const Table& table) {
  const bool searched = !sketch().sites.empty();
  const Realized realized(*lowering_, *outline_, draft, values);
  NumberFit fit(realized.model, table, realized.values, final_leak(table),
                searched ? free_run_costs(sketch(), table, free_run_weight_) : Series());
  const auto frames = static_cast<double>(table.frames());
  const double passes = searched ? (has_numbers() ? 2e7 : 4e6) / frames : 1e8 / frames;
  const Effort effort{static_cast<size_t>(std::clamp(passes, 8.0, searched ? 60.0 : 400.0)),
                      (searched ? 1e-2 : 1e-4) + 1e-7 * frames, settings_.interrupted};
  fit.improve(effort);
  if (!searched) fit.release_widths(effort);
  normalize_start(sketch(), fit.values);

  // A found threshold may move within its uncertainty. A plain fit keeps its likelihood.
  std::vector<double> allowances(fit.values.size(), 0.2);
  std::fill_n(allowances.begin(), values.size(),
              searched ? 0.02 : (0.003 + 1e-6 * frames) / static_cast<double>(values.size() + 1));
  fit.shorten(allowances, settings_.interrupted);
  realized.update(draft, fit.values);
  std::copy_n(fit.values.begin(), values.size(), values.begin());
  for (size_t i = 0; i < values.size(); ++i) {
    if (!fit.likelihood.reads(i)) values[i] = to_within(values[i], 1e-3 * std::fabs(values[i]));
  }
  return remarks(realized.model, fit);
}

void Learner::round_roughly() {
  for (Clause& condition : draft.sites) {
    for (Token& token : condition) {
      if (token.kind == Token::Kind::Chance) {
        const double p = 1 / (1 + std::exp(-token.threshold));
        token = chance_token(to_within(p, 0.02 * p * (1 - p)));
      } else if (token.kind == Token::Kind::Compare) {
        token.threshold = to_within(token.threshold, 0.03 * token.width);
        token.width = to_within(token.width, 0.03 * token.width);
      }
    }
  }
}

std::string Learner::text(bool open, std::optional<double> every) const {
  Answers answers{.every = every};
  std::vector<double> numbers = values;
  // Short weights are left alone while they add up nearly enough.
  double total = 0;
  for (const NodeId id : sketch().first) {
    const Node& node = sketch().graph[id];
    total += node.op == Op::Param ? numbers[node.index()] : node.value;
  }
  if (std::fabs(total - 1) > 0.015) normalize_start(sketch(), numbers);
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (std::ranges::count(sketch().sites, i, &Site::parameter) == 0)
      answer_number(sketch(), i, numbers[i], open, answers);
  }
  answer_sites(*outline_, draft, open, answers);
  return fill(sketch(), answers);
}

size_t Learner::fitted_numbers(bool with_rules) const {
  const Realized realized(*lowering_, *outline_, draft, values);
  std::vector<NodeId> roots = realized.model.evidence;
  for (const Rule& rule : realized.model.rules) {
    if (with_rules) roots.push_back(rule.fires.p);
  }
  const Graph& graph = realized.model.graph;
  const auto is_parameter = [&](NodeId id) { return graph[id].op == Op::Param; };
  // The start's weights add up to 1, so one of them is not free.
  const auto weights = std::ranges::count_if(sketch().first, is_parameter);
  return static_cast<size_t>(std::ranges::count_if(graph.needed(roots), is_parameter) +
                             std::max<ptrdiff_t>(weights - 1, 0));
}

}  // namespace pilot
