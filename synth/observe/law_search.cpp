#include "synth/observe/law_search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "runtime/eval/parallel.hpp"
#include "synth/fit/naming.hpp"
#include "synth/fit/optimum.hpp"
#include "synth/objective/labels.hpp"
#include "synth/observe/features.hpp"

namespace pilot {
namespace {

struct Scored {
  Option option;
  double score = -infinity;
};

// Naming a family costs as much as reading a new column, so actions share one unless the data
// speaks against that. The normal is the one that goes without saying.
double length_of(const std::set<std::string>& families, const Tuning& tuning) {
  return tuning.significance * static_cast<double>(families.size()) -
         static_cast<double>(families.count("normal"));
}

// For each site its best option, among the set of families that serves them all best.
std::vector<Option> best_together(const std::vector<std::vector<Scored>>& by_site,
                                  const Tuning& tuning) {
  std::vector<std::pair<std::string, Option::Measure>> kinds;
  for (const auto& scored : by_site) {
    for (const auto& [option, score] : scored) {
      if (std::ranges::count(kinds, std::pair(option.family, option.measure)) == 0)
        kinds.emplace_back(option.family, option.measure);
    }
  }
  std::vector<Option> best;
  for (const auto& scored : by_site) best.push_back(scored[0].option);
  double most = -infinity;
  for (size_t subset = 1; subset < size_t{1} << kinds.size(); ++subset) {
    std::set<std::string> families;
    std::set<Option::Measure> measures;
    for (size_t k = 0; k < kinds.size(); ++k) {
      if ((subset >> k & 1U) == 0) continue;
      families.insert(kinds[k].first);
      measures.insert(kinds[k].second);
    }
    if (measures.size() > 1) continue;
    const auto allowed = [&](const Scored& one) {
      return families.contains(one.option.family) && measures.contains(one.option.measure)
                 ? one.score
                 : -infinity;
    };
    double total = -length_of(families, tuning);
    std::vector<Option> picked;
    for (const auto& scored : by_site) {
      const Scored& own = *std::ranges::max_element(scored, {}, allowed);
      total += allowed(own);
      picked.push_back(own.option);
    }
    if (total > most) std::tie(most, best) = std::pair(total, picked);
  }
  return best;
}

std::string form_of(const std::map<size_t, Option>& answers) {
  std::string text;
  for (const auto& [site, option] : answers) text += option.text;
  // The sign before a hole is only where it starts.
  std::ranges::replace(text, '-', '+');
  return without_starts(text);
}

}  // namespace

bool is_in_laws(const Model& sketch, const Site& site) {
  if (site.kind != Site::Kind::Number) return site.kind == Site::Kind::Family;
  std::vector<NodeId> rules;
  for (const Rule& rule : sketch.rules) rules.push_back(rule.fires.p);
  const auto reads = [&](std::span<const NodeId> roots) {
    return std::ranges::binary_search(parameters_in(sketch.graph, roots), site.parameter);
  };
  return reads(sketch.evidence) && !reads(rules);
}

LawSearch::LawSearch(Lowering& lowering, const Table& whole, const Table& part,
                     const Settings& settings, Tally& tally)
    : sketch_(lowering.model), table_(part), settings_(settings), tally_(tally), draft_(sketch_) {
  std::set<std::string> taken;
  for (const NamedValue& value : sketch_.values) taken.insert(value.name);
  std::map<std::pair<bool, size_t>, size_t> places;
  for (size_t index = 0; index < sketch_.sites.size(); ++index) {
    const Site& site = sketch_.sites[index];
    if (!is_in_laws(sketch_, site)) continue;
    const bool is_law = site.kind == Site::Kind::Family;
    const auto [place, fresh] =
        places.try_emplace({is_law, is_law ? site.output : site.key.offset}, groups_.size());
    if (fresh) groups_.emplace_back();
    Group& group = groups_[place->second];
    group.sites.push_back(index);
    if (fresh && is_law) {
      group.families.emplace(lowering, site.output, whole, part, settings.tuning, taken);
      std::ranges::copy(group.families->means().lets(), std::back_inserter(draft_.lets));
    } else if (fresh) {
      group.features =
          feature_options(lowering, site, part, fit_tuning.features, settings.max_size);
    }
  }
}

Model LawSearch::compiled(const Choices& answers) const {
  Draft draft = draft_;
  for (const auto& [site, option] : answers) draft.answers[sketch_.sites[site].key] = option.text;
  Model model = compile(draft.program());
  for (const Site& site : sketch_.sites) {
    if (site.kind != Site::Kind::Family) continue;
    const Observation& law = model.outputs[site.output].observations[site.action];
    if (law.family != "student_t") continue;
    for (const size_t i : parameters_in(model.graph, std::array{law.arguments[2]}))
      model.parameters[i].least = fit_tuning.heaviest_tails;
  }
  return model;
}

// With no weights to start from, it searches for the best optimum.
LawSearch::Result LawSearch::fitted(Choices answers, const ByAction* weights, size_t rounds) const {
  Model model = compiled(answers);
  Result result{std::move(answers), std::move(model)};
  const std::vector<double> guess = first_guess(result.model, table_);
  const Laws laws(result.model, table_, guess);
  const BaumWelch em(laws, settings_.interrupted);
  result.hmm = weights == nullptr ? fit_hmm(em, guess, true) : em.from_weights(guess, *weights);
  if (weights == nullptr) return result;
  em.improve(result.hmm, rounds);
  result.misfits = misfits(laws, result.hmm);
  result.score = result.hmm.fit;
  for (const Group& group : groups_) {
    std::set<std::string> families;
    for (const size_t site : group.sites) {
      result.score -= result.answers.at(site).length;
      families.insert(result.answers.at(site).family);
    }
    result.score -= length_of(families, settings_.tuning);
  }
  return result;
}

// The sites take their first options together, then their second, and so on.
void LawSearch::choose(const Group& group, const ByAction& weights, Choices& answers) const {
  std::vector<std::vector<Scored>> scored(group.sites.size());
  size_t most = 0;
  parallel_for(scored.size(), [&](size_t i) {
    const Site& site = sketch_.sites[group.sites[i]];
    if (group.families && site.start)
      scored[i].push_back({{print(*site.start), 0, site.start->text}});
    for (Option& option : group.families ? group.families->options(weights[site.action])
                                         : std::vector(group.features))
      scored[i].push_back({std::move(option)});
  });
  for (const auto& own : scored) most = std::max(most, own.size());
  const auto only =
      group.families ? std::optional(sketch_.sites[group.sites[0]].output) : std::nullopt;
  parallel_for(most, [&](size_t turn) {
    if (settings_.interrupted()) return;
    Choices trial = answers;
    for (size_t i = 0; i < scored.size(); ++i)
      trial[group.sites[i]] = scored[i][std::min(turn, scored[i].size() - 1)].option;
    const Model model = compiled(trial);
    std::vector<double> values = first_guess(model, table_);
    const Series fits = Laws(model, table_, values, only).fit(values, weights);
    for (size_t i = 0; i < scored.size(); ++i) {
      if (turn >= scored[i].size()) continue;
      // A hole in a `let` serves all the actions.
      const size_t copy = sketch_.sites[group.sites[i]].key.copy;
      const double fit = copy > 0 ? fits[copy - 1] : std::accumulate(fits.begin(), fits.end(), 0.0);
      scored[i][turn].score = fit - scored[i][turn].option.length;
      ++tally_.candidates;
    }
  });
  const std::vector<Option> best = best_together(scored, settings_.tuning);
  for (size_t i = 0; i < best.size(); ++i) answers[group.sites[i]] = best[i];
}

LawSearch::Choices LawSearch::chosen(Choices answers, const ByAction& weights) const {
  for (const Group& group : groups_) choose(group, weights, answers);
  return answers;
}

LawSearch::Result LawSearch::climb(Result best) const {
  for (size_t round = 0; round == 0 || !settings_.interrupted(); ++round) {
    Choices answers = chosen(best.answers, best.hmm.weights);
    if (round > 0 && form_of(answers) == form_of(best.answers)) break;
    Result next = fitted(std::move(answers), &best.hmm.weights);
    const double gain = next.score - best.score;
    if (gain > 0 || round == 0) best = std::move(next);
    if (!(gain > fit_tuning.large_gain(table_.frames()))) break;
  }
  return best;
}

// For each output, the law of the commonest action whose mean varies, given to all the actions.
LawSearch::Choices LawSearch::spread(const Choices& answers, const ByAction& weights) const {
  Choices result = answers;
  for (const Group& group : groups_) {
    if (!group.families) continue;
    const size_t giver = std::ranges::max(group.sites, {}, [&](size_t site) {
      const Series& own = weights[sketch_.sites[site].action];
      return std::pair(!answers.at(site).constant, std::accumulate(own.begin(), own.end(), 0.0));
    });
    Option law = answers.at(giver);
    if (!law.light.empty()) law.text = law.light;
    for (const size_t site : group.sites) result[site] = law;
  }
  return result;
}

// Actions whose `observe` lines are the same in the sketch may change places.
LawSearch::Result LawSearch::named(Result result) const {
  if (has_labels(table_)) return result;
  const Laws laws(result.model, table_, result.hmm.values);
  const Naming naming = namings(laws, result.hmm, &sketch_).back();
  if (std::ranges::is_sorted(naming)) return result;
  Choices answers = result.answers;
  for (const Group& group : groups_) {
    const auto copy_of = [&](size_t site) { return sketch_.sites[site].key.copy; };
    for (const size_t site : group.sites) {
      if (copy_of(site) == 0) continue;
      const auto giver =
          std::ranges::find(group.sites, action_copy(naming[copy_of(site) - 1]), copy_of);
      if (giver != group.sites.end()) answers[site] = result.answers.at(*giver);
    }
  }
  const Hmm hmm = renamed(laws, result.hmm, naming);
  return fitted(std::move(answers), &hmm.weights);
}

LawSearch::Choices LawSearch::plainest() const {
  Choices answers;
  for (const Group& group : groups_) {
    const Option plain = group.families ? group.families->plainest() : Option();
    for (const size_t site : group.sites) {
      const std::optional<Expr>& start = sketch_.sites[site].start;
      if (start || group.families) answers[site] = start ? Option{print(*start)} : plain;
    }
  }
  return answers;
}

// The posterior comes to agree with the laws that it was made by. So the search climbs twice, each
// time with one form for all the actions: first the plainest, and then what some action took or,
// failing that, what suits all the frames as one.
LawSearch::Result LawSearch::run() const {
  Result best = climb(fitted(plainest(), nullptr));
  if (!has_labels(table_) && !settings_.interrupted()) {
    Choices start = spread(best.answers, best.hmm.weights);
    const auto is_constant = [&] {
      return std::ranges::all_of(start, [](const auto& answer) { return answer.second.constant; });
    };
    const ByAction all(sketch_.actions.size(), Series(table_.frames(), 1));
    if (is_constant() && best.misfits) start = spread(chosen(best.answers, all), all);
    if (!is_constant()) {
      if (Result other = climb(fitted(start, nullptr)); other.score > best.score)
        best = std::move(other);
    }
  }
  return named(std::move(best));
}

LawSearch::Result LawSearch::revise(Result found) const {
  const Laws laws(found.model, table_, found.hmm.values);
  BaumWelch(laws, settings_.interrupted).expect(found.hmm);
  return named(climb(std::move(found)));
}

}  // namespace pilot
