#include "synth/search/learner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lang/check/statements.hpp"
#include "runtime/data/load.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/fit/fit.hpp"
#include "synth/fit/start.hpp"
#include "synth/search/prune.hpp"
#include "synth/search/read.hpp"
#include "synth/search/realize.hpp"

namespace pilot {
namespace {

constexpr double one_standard_error = 0.5;  // as a loss of log-likelihood

// Whether every step of the clock is within the factor by which `every` may be off.
bool is_even(const Model& model, const Table& table, double step) {
  const Series& clock = table.columns[*model.clock];
  return std::ranges::all_of(table.episodes, [&](const Episode& episode) {
    for (size_t t = episode.begin + 1; t < episode.end; ++t) {
      if (!(std::fabs(std::log((clock[t] - clock[t - 1]) / step)) < std::log(1.5))) return false;
    }
    return true;
  });
}

// The weights of `start`, where it has holes, as probabilities that add up to 1.
void normalize_start(const Model& model, std::vector<double>& values) {
  const std::vector<double> first = first_probabilities(model, values);
  for (size_t a = 0; a < first.size(); ++a) {
    const Node& node = model.graph[model.first[a]];
    if (node.op == Op::Param) values[node.index()] = round_within(first[a], 0.01 * first[a]);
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
        "the data holds only about {:.0f} switch{}, which is little to learn rules from",
        result.switches, result.switches < 1.5 ? "" : "es"));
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

Learner::Learner(const Program& sketch, const Table& table, const Settings& settings,
                 KernelCache& kernels)
    : table_(table), settings_(settings), kernels_(kernels), lowering_(check(sketch)) {
  const Model& model = lowering_->model;
  const auto actions = static_cast<double>(model.actions.size());
  const auto frames = static_cast<double>(table.frames());
  const double unseen = settings.tuning.unseen_switches / (frames * std::max(actions - 1, 1.0));
  style_.unseen = round_within(std::pow(10, std::floor(std::log10(unseen))), unseen / 100);
  if (const auto step = median_step(model, table); step > 0) {
    every_ =
        model.every.value_or(table.pace ? table.pace->every : round_within(*step, 0.002 * *step));
    const Unit& unit = model.columns[*model.clock].unit;
    const Unit second = *Unit::try_parse("s");
    if (is_even(model, table, *every_) && unit.same_dimension(second))
      style_.step = *every_ * unit.in(second);
  }

  const LabelCounts labels(model, table);
  values_.assign(model.parameters.size(), 0.05 / actions);
  if (has_numbers()) {
    Model occurring = model;
    std::erase_if(occurring.rules, [&](const Rule& rule) {
      return rule.skeleton.kind == Skeleton::Kind::Site && !labels.may_switch(rule.from, rule.to);
    });
    const std::optional<Table> part = working_part(table, settings.tuning.first_fit_frames());
    values_ = first_fit(occurring, part ? *part : table, true, settings.interrupted);
  }
  // With no `??`, the features' columns may not even be loaded.
  static const Table nothing;
  pool_ = std::make_unique<FeaturePool>(*lowering_, model.sites.empty() ? nothing : table, values_,
                                        settings.tuning, ages(model));
  outline_ = std::make_unique<Outline>(model, *pool_, settings.max_size);
  candidate.priority.resize(model.actions.size());
  std::iota(candidate.priority.begin(), candidate.priority.end(), 0);
  for (size_t site = 0; site < model.sites.size(); ++site)
    candidate.sites.push_back(first_condition(site, labels));
  names_dwell_ = model.reads_dwell() || candidate.reads_dwell() ||
                 std::ranges::any_of(pool_->given(), [](const Feature* f) {
                   return f->reads_dwell() && f->given.span.source != nullptr;
                 });
  if (names_dwell_ && settings.modes == true) {
    throw UserError(sketch.source->path,
                    "labels can be read as modes only in a sketch with no `dwell`");
  }
}

// None unless a search may read `dwell`.
MedianAges Learner::ages(const Model& model) const {
  double cap = 0;
  for (NodeId id = 0; id < model.graph.size() && !model.sites.empty(); ++id)
    cap = std::max(cap, model.graph[id].op == Op::Dwell ? model.graph[id].value : 0);
  if (cap == 0) return {};
  MedianAges all =
      median_ages(model, table_, values_, reading.label_noise, static_cast<size_t>(cap));
  if (hidden_share() == 0) all.by_action.clear();
  return all;
}

// Of the frames, those whose action the labels leave open.
double Learner::hidden_share() const {
  return reading.label_noise > 0 ? 1 : pilot::hidden_share(table_);
}

Clause Learner::first_condition(size_t site, const LabelCounts& labels) {
  const Site hole = sketch().sites[site];
  const Token none = constant_token(false);
  if (hole.start) {
    const std::vector<size_t>& rules = outline_->rules_of(site);
    const Clause start = read_condition(*lowering_, *pool_, *hole.start, style_.step,
                                        rules.empty() ? 0 : sketch().rules[rules[0]].to);
    // A chance that would not fire once in the data only kept its switch possible.
    const bool unseen = start.size() == 1 && start[0].kind == Token::Kind::Chance &&
                        start[0].location < -std::log(10.0 * static_cast<double>(table_.frames()));
    if (unseen) return {none};
    return outline_->allows(site, start) || count_of(start, Token::Kind::Factor) == 0
               ? start
               : Clause{test_token(pool_->adopt(*hole.start), true)};
  }
  const Token chance = chance_token(
      std::max(values_[hole.parameter], 1 / (2.0 + static_cast<double>(table_.frames()))),
      mix(site, 1));
  if (hole.kind == Site::Kind::Condition) {
    const bool occurs = std::ranges::any_of(outline_->rules_of(site), [&](size_t rule) {
      return labels.may_switch(sketch().rules[rule].from, sketch().rules[rule].to);
    });
    return {occurs ? chance : none};
  }
  for (const Feature* feature : pool_->given()) {
    if (feature->is_flag() || feature->reads_dwell() || !outline_->allows(site, feature)) continue;
    const Summary& scale = feature->scale;
    const bool above = hole.kind == Site::Kind::Above;
    Token test =
        test_token(feature, above, chance.tie, above ? scale.high : scale.low, scale.spread);
    std::tie(test.least, test.most) = std::pair(scale.low, scale.high);
    return {test};
  }
  throw UserError(hole.span, "there is no feature that varies in the data to put here");
}

std::unique_ptr<Scorer> Learner::scorer(Reading how, const Tuning& tuning) {
  return std::make_unique<Scorer>(*outline_, pool_->values(), kernels_, how, switches_, tuning);
}

void Learner::calibrate() {
  const Tuning& tuning = settings_.tuning;
  const Effort effort{2 * tuning.evaluations, tuning.tolerance, settings_.interrupted};
  const Candidate start = candidate;
  double best = -infinity;
  const auto improves = [&](double noise) {
    const std::unique_ptr<Scorer> own = scorer({.label_noise = noise}, tuning);
    Candidate fitted = start;
    own->fit_all(fitted, effort);
    // A share of wrong labels is one more number to describe.
    const double score = fitted.score() - (noise > 0 ? std::log1p(table_.frames()) : 0);
    if (score <= best) return false;
    std::tie(best, reading.label_noise, switches_) = std::tuple(score, noise, own->firings(fitted));
    candidate = std::move(fitted);
    return true;
  };
  // Slips seldom come two in a row. Where visits of two frames are nearly as common as those of
  // one, both are real, as glances are.
  const LabelCounts labels(sketch(), table_);
  double noise =
      names_dwell_ || labels.lone <= 3 * labels.pairs ? 0 : labels.lone / labels.labelled;
  while (noise * labels.labelled > 2 && noise < 0.25 && !settings_.interrupted() && improves(noise))
    noise /= 2;
  improves(0);
}

Figures Learner::figures(const Candidate& of) {
  const Model model = realized(*lowering_, *outline_, of);
  return pilot::figures(model, table_, replay(model, table_, values_));
}

// An exact pass weighs every age that a frame with no label may have.
std::optional<Table> Learner::affordable_part(const Model& model, size_t frames) const {
  size_t cap = 0;
  for (size_t a = 0; a < model.actions.size(); ++a) cap += model.longest_dwell(a);
  // A state costs about a tenth of what a frame does.
  const double cost = 1 + hidden_share() * static_cast<double>(cap) / 10;
  return working_part(table_, static_cast<size_t>(static_cast<double>(frames) / cost));
}

void Learner::refit() {
  if (settings_.interrupted()) return;
  const Model model = realized(*lowering_, *outline_, candidate);
  if (has_numbers()) {
    const auto part = affordable_part(model, 4 * settings_.tuning.first_fit_frames());
    NumberFit fit(model, part ? *part : table_, values_, impossible_switch, reading.label_noise);
    fit.improve({settings_.tuning.evaluations, settings_.tuning.tolerance * (1 + switches_ / 1000),
                 settings_.interrupted});
    values_ = fit.values;
  }
  pool_->values().update(values_, ages(model));
}

// The search took each age at its median. The chain over all ages gives the numbers that stand, and
// drops the tests that only made up for that.
void Learner::settle_ages(const Table& table) {
  // The more labels, the nearer the start is.
  const double evaluations =
      static_cast<double>(settings_.tuning.evaluations) * (0.3 + hidden_share());
  const Effort effort{static_cast<size_t>(evaluations), one_standard_error, settings_.interrupted};
  const auto fit = [&](Candidate& of) {
    return fit_exactly(*outline_, style_, table, reading.label_noise, effort, of, values_);
  };
  const double share = static_cast<double>(table.frames()) / static_cast<double>(table_.frames());
  const std::unique_ptr<Scorer> medians = scorer(reading, settings_.tuning);
  round_numbers(candidate, style_);
  medians->score(candidate);
  // Where the medians were as good as exact, no test can rest on them.
  for (const double gain = fit(candidate); gain > settings_.tuning.significance;) {
    std::optional<Candidate> smaller = pruned(*medians, candidate, true);
    if (!smaller || settings_.interrupted()) return;
    const std::vector<double> before = values_;
    fit(*smaller);
    const double luck = (1 - share) * settings_.tuning.significance;
    if (candidate.fit - smaller->fit > share * (candidate.length - smaller->length) + luck) {
      values_ = before;
      return;
    }
    candidate = std::move(*smaller);
  }
}

// The structure is chosen, so a width need no longer pay for its threshold's digits in full.
void Learner::polish() {
  Tuning tuning = settings_.tuning;
  tuning.sharpness = tuning.final_sharpness;
  Scorer last(*outline_, pool_->values(), kernels_, reading, switches_, tuning);
  last.fit_all(candidate, {4 * tuning.evaluations, tuning.tolerance / 10, settings_.interrupted});
  // Of the widths that the data cannot tell apart, a rule gets the one nearest to a plain
  // threshold: down to half, while that loses no more than one standard error does.
  std::set<Tie> done;
  for (Token token : Hole().outside(candidate)) {
    if (!done.insert(token.tie).second) continue;
    const double least = candidate.fit - one_standard_error;
    for (int step = 0; step < 3 && token.kind == Token::Kind::Compare; ++step) {
      Candidate sharper = candidate;
      token.width *= 0.8;
      for (Clause& condition : sharper.sites) copy_numbers({token}, condition);
      last.score(sharper);
      if (sharper.fit < least) break;
      candidate = std::move(sharper);
    }
  }
  // A digit that the data cannot tell is not worth reading, so a number moves by half an error.
  double reached = candidate.fit;
  round_numbers(candidate, style_, [&](Candidate& rounder) {
    last.score(rounder);
    if (!(rounder.fit > reached - one_standard_error / 4)) return false;
    reached = rounder.fit;
    return true;
  });
  rounded_ = true;
}

std::vector<std::string> Learner::finish() {
  const bool searched = !sketch().sites.empty();
  Model model = realized(*lowering_, *outline_, candidate);
  const bool guessed = pool_->values().has_uncertain_ages() && model.reads_dwell();
  const auto part =
      guessed ? affordable_part(model, 32 * settings_.tuning.first_fit_frames()) : std::nullopt;
  const Table& table = part ? *part : table_;
  if (guessed) {
    settle_ages(table);
  } else if (searched) {
    if (!reading.modes) refit();
    polish();
  }
  model = realized(*lowering_, *outline_, candidate);
  NumberFit fit(model, table, values_, searched ? impossible_switch : final_leak(table),
                reading.label_noise);
  const auto frames = static_cast<double>(table.frames());
  const Effort effort{static_cast<size_t>(std::clamp((searched ? 4e6 : 1e8) / frames, 8.0, 400.0)),
                      (searched ? 1e-2 : 1e-4) + 1e-7 * frames, settings_.interrupted};
  if (has_numbers()) {
    if (!reading.modes && !guessed) fit.improve(effort);
    if (!searched) fit.release_widths(effort);
    normalize_start(sketch(), fit.values);
    // A plain fit keeps its likelihood.
    fit.shorten(searched ? settings_.tuning.tolerance / 10
                         : (0.003 + 1e-6 * frames) / static_cast<double>(values_.size() + 1),
                settings_.interrupted);
  }
  values_ = fit.values;
  for (size_t i = 0; i < values_.size(); ++i) {
    if (!fit.likelihood.reads(i))
      values_[i] = round_within(values_[i], 1e-3 * std::fabs(values_[i]));
  }
  return remarks(model, fit);
}

std::string Learner::text(Candidate of, bool open) const {
  if (!rounded_) round_numbers(of, style_);
  Answers answers{.every = every_, .gap = table_.pace ? table_.pace->gap : std::nullopt};
  std::vector<double> numbers = values_;
  // Short weights are left alone while they add up nearly enough.
  double total = 0;
  for (const NodeId id : sketch().first) {
    const Node& node = sketch().graph[id];
    total += node.op == Op::Param ? numbers[node.index()] : node.value;
  }
  if (std::fabs(total - 1) > 0.015) normalize_start(sketch(), numbers);
  std::vector<bool> stands_in(numbers.size());
  for (const Site& site : sketch().sites) stands_in[site.parameter] = true;
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (!stands_in[i]) answer_number(sketch(), i, numbers[i], open, answers);
  }
  answer_sites(*outline_, of, style_, open, answers);
  return fill(sketch(), answers);
}

size_t Learner::fitted_numbers(bool with_rules) const {
  const Model& model = sketch();
  std::vector<NodeId> roots = model.evidence;
  std::map<Tie, size_t> found;
  for (const size_t rule : with_rules ? outline_->order(candidate) : std::vector<size_t>()) {
    roots.push_back(model.rules[rule].fires.p);
    for (const Token& token : outline_->assemble(rule, candidate.sites))
      found[token.tie] = token.tie == 0                                          ? 0
                         : token.kind == Token::Kind::Compare && !token.balanced ? 2
                                                                                 : 1;
  }
  const auto is_parameter = [&](NodeId id) {
    const Node& node = model.graph[id];
    return node.op == Op::Param &&
           std::ranges::count(model.sites, node.index(), &Site::parameter) == 0;
  };
  // The start's weights add up to 1, so one of them is not free.
  const auto weights = std::ranges::count_if(model.first, is_parameter);
  auto count = static_cast<size_t>(std::ranges::count_if(model.graph.needed(roots), is_parameter) +
                                   std::max<ptrdiff_t>(weights - 1, 0));
  for (const auto& entry : found) count += entry.second;
  return count;
}

}  // namespace pilot
