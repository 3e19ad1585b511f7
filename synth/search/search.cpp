#include "synth/search/search.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/eval/parallel.hpp"
#include "synth/objective/labels.hpp"
#include "synth/search/analogy.hpp"
#include "synth/search/anneal.hpp"
#include "synth/search/mutations.hpp"

namespace pilot {
namespace {

// A trial starts from the best as it was this many trials before, on any number of threads.
constexpr size_t trials_at_once = 6;

bool has(const std::vector<size_t>& sites, size_t site) {
  return std::ranges::count(sites, site) > 0;
}

TieTest all_but(Clause fixed) {
  return [fixed = std::move(fixed)](Tie tie) {
    return std::ranges::count(fixed, tie, &Token::tie) == 0;
  };
}

}  // namespace

Search::Search(SearchContext context, Features sketches,
               std::function<void(const Candidate&)> on_round)
    : context_(context),
      scorer_(context.scorer),
      tuning_(scorer_.tuning()),
      outline_(scorer_.outline()),
      model_(outline_.model()),
      sketches_(std::move(sketches)),
      on_round_(std::move(on_round)),
      random_(mix(context.settings.seed, context.tally.candidates)),
      targets_(model_.actions.size()) {
  const LabelCounts labels(model_, scorer_.values().table());
  for (size_t site = 0; site < model_.sites.size(); ++site) {
    const std::vector<size_t>& rules = outline_.rules_of(site);
    const bool occurs = std::ranges::any_of(rules, [&](size_t rule) {
      return labels.may_switch(model_.rules[rule].from, model_.rules[rule].to);
    });
    if (occurs) open_.push_back(site);
    if (rules.size() == 1 && (occurs || model_.actions.size() <= tuning_.sources + 1))
      targets_[rule_of(site).to].push_back(site);
  }
  const double pairs = static_cast<double>(open_.size()) / static_cast<double>(targets_.size());
  rate_ = std::min(0.2, (scorer_.switches() + 1) / static_cast<double>(scorer_.frames())) /
          std::max(pairs, 1.0);
}

const Rule& Search::rule_of(size_t site) const { return model_.rules[outline_.rules_of(site)[0]]; }

Search::Sites Search::sites_where(const std::function<bool(size_t)>& test) const {
  Sites sites;
  for (size_t site = 0; site < model_.sites.size(); ++site) {
    if (!outline_.rules_of(site).empty() && test(site)) sites.push_back(site);
  }
  return sites;
}

bool Search::is_active(const Candidate& candidate, size_t site) const {
  return !is_constant(candidate.sites[site], false) || std::ranges::binary_search(open_, site);
}

Effort Search::effort() const {
  return {tuning_.evaluations, tuning_.tolerance * (1 + scorer_.switches() / 1000),
          context_.settings.interrupted};
}

void Search::draw_panel(const Candidate& candidate) {
  if (panel_ && panel_->rows() == scorer_.frames()) return;
  panel_.reset();
  panel_ = std::make_unique<Panel>(scorer_, context_.pool, sketches_, candidate,
                                   context_.settings.interrupted, random_);
}

// Those that hold any of the sites: all the rules into an action, each set of rules that share a
// condition, each rule alone, and each comparison that different conditions share.
std::vector<Hole> Search::holes(const Candidate& candidate, const Sites& sites, bool by_target,
                                Random& random) const {
  std::vector<Hole> all;
  const auto add = [&](Hole hole) {
    const auto same = [&](const Hole& other) {
      return hole.comparison ? other.holds(*hole.comparison)
                             : !other.comparison && other.sites == hole.sites;
    };
    if (std::ranges::none_of(all, same)) all.push_back(std::move(hole));
  };
  Sites order = sites;
  random.shuffle(order);
  for (const size_t site : order) {
    const Sites& siblings = targets_[rule_of(site).to];
    if (by_target && siblings.size() > 1 && has(siblings, site)) add({siblings});
  }
  for (const size_t site : order) {
    if (!is_constant(candidate.sites[site], false)) {
      Hole copies = Hole::copies(candidate, site);
      std::erase_if(copies.sites, [&](size_t other) {
        return outline_.rules_of(other).empty() || rule_of(other).to != rule_of(site).to;
      });
      add(std::move(copies));
    }
    if (is_active(candidate, site)) add({{site}});
  }
  for (const size_t site : order) {
    for (const Token& token : candidate.sites[site]) {
      if (token.kind != Token::Kind::Compare) continue;
      Hole shared{.comparison = token};
      shared.sites = sites_where([&](size_t other) {
        return std::ranges::any_of(candidate.sites[other],
                                   [&](const Token& t) { return shared.holds(t); });
      });
      if (Hole{shared.sites}.contents(candidate).size() > 1) add(std::move(shared));
    }
  }
  return all;
}

bool Search::improve(Candidate& candidate, const Hole& hole, const Brief& brief,
                     Random& random) const {
  if (context_.settings.interrupted() || hole.contents(candidate).empty()) return false;
  const double doubt = rate_ * tuning_.doubt;
  const std::vector<Mutant> mutants =
      propose(context_, *panel_, candidate, hole,
              hole.weights(scorer_, *panel_, candidate, doubt, random), brief.tabu, random);
  const TieTest is_free = all_but(hole.outside(candidate));
  std::vector<Candidate> rivals(mutants.size(), candidate);
  for (size_t i = 0; i < rivals.size(); ++i)
    hole.fill(candidate, mutants[i].condition, rivals[i].sites);
  // A fit takes many passes over the data, so the more data, the fewer of the best get one.
  const double share = static_cast<double>(panel_->rows()) / static_cast<double>(scorer_.frames());
  const auto fitted = static_cast<size_t>(
      std::max(1.0, std::round(static_cast<double>(tuning_.shortlist) * std::pow(share, 0.25))));
  const uint64_t salt = random.next();
  double least = -infinity;
  if (fitted < rivals.size()) {
    Series scores(rivals.size());
    parallel_for(rivals.size(), [&](size_t i) {
      scorer_.score(rivals[i]);
      scores[i] = rivals[i].score();
    });
    std::ranges::sort(scores, std::greater());
    least = scores[fitted - 1];
  }
  parallel_for(rivals.size(), [&](size_t i) {
    if (rivals[i].score() < least) return;
    scorer_.fit(rivals[i], is_free, effort());
    auto wider = by_analogy(context_, *panel_, rivals[i], candidate.sites[hole.sites[0]],
                            rivals[i].sites[hole.sites[0]], salt);
    if (!wider || !outline_.fits(wider->sites)) return;
    scorer_.fit_all(*wider, effort());
    if (wider->score() > rivals[i].score()) rivals[i] = std::move(*wider);
  });
  const auto best = std::ranges::max_element(rivals, {}, &Candidate::score);
  if (best == rivals.end() || !(best->score() > candidate.score() + effort().tolerance))
    return false;
  for (size_t m = 0; m < mutation_names.size(); ++m)
    context_.tally.accepted[m] += mutants[static_cast<size_t>(best - rivals.begin())].lineage[m];
  const bool changed = std::ranges::any_of(hole.sites, [&](size_t site) {
    return structure_of(best->sites[site]) != structure_of(candidate.sites[site]);
  });
  candidate = std::move(*best);
  return changed;
}

// A hole's weights make its rules fire a little, so they never tell that a chance does nothing.
void Search::drop_idle_chances(Candidate& candidate, const Sites& sites) const {
  for (const size_t site : context_.settings.mutations[RemovePredicate] ? sites : Sites()) {
    if (count_of(candidate.sites[site], Token::Kind::Chance) == 0) continue;
    const Hole hole = Hole::copies(candidate, site);
    for (size_t place = 0; place < candidate.sites[site].size() && hole.sites[0] == site; ++place) {
      if (candidate.sites[site][place].kind != Token::Kind::Chance) continue;
      const Clause shorter = remove_predicate(candidate.sites[site], place);
      if (!is_well_formed(shorter) || !outline_.allows(site, shorter)) continue;
      Candidate rival = candidate;
      hole.fill(candidate, shorter, rival.sites);
      scorer_.score(rival);
      ++context_.tally.tried[RemovePredicate];
      if (rival.score() <= candidate.score()) continue;
      ++context_.tally.accepted[RemovePredicate];
      candidate = std::move(rival);
    }
  }
}

// Gives the sites that are worth another look: those out of the actions whose rules have changed.
Search::Sites Search::sweep(Candidate& candidate, const Sites& sites, const Brief& brief,
                            Random& random) const {
  std::vector<bool> changed(model_.actions.size());
  const std::vector<Hole> all = holes(candidate, sites, brief.by_target, random);
  for (size_t next = 0; next < all.size();) {
    // Most holes stay as they are, so the one after is tried meanwhile, as if this one will.
    std::vector<Candidate> outcomes(std::min(brief.at_once, all.size() - next), candidate);
    std::vector<char> has_changed(outcomes.size());
    const uint64_t stream = random.next();
    parallel_for(outcomes.size(), [&](size_t i) {
      Random own(mix(stream, i));
      has_changed[i] = improve(outcomes[i], all[next + i], brief, own) ? 1 : 0;
    });
    bool stale = false;
    for (size_t i = 0; i < outcomes.size() && !(stale && has_changed[i] != 0); ++i, ++next) {
      if (stale) continue;
      if (has_changed[i] != 0 || outcomes[i].score() > candidate.score())
        candidate = std::move(outcomes[i]);
      stale = has_changed[i] != 0;
      for (const size_t site : stale ? all[next].sites : Sites())
        changed[rule_of(site).from] = true;
    }
  }
  Effort longer = effort();
  longer.evaluations *= 2;
  Candidate refitted = candidate;
  scorer_.fit_all(refitted, longer);
  if (refitted.score() > candidate.score()) candidate = std::move(refitted);
  drop_idle_chances(candidate, sites);
  return sites_where(
      [&](size_t site) { return changed[rule_of(site).from] && is_active(candidate, site); });
}

void Search::climb(Candidate& candidate) {
  scorer_.fit_all(candidate, effort());
  Sites sites = sites_where([&](size_t site) { return is_active(candidate, site); });
  while (!sites.empty() && !context_.settings.interrupted()) {
    draw_panel(candidate);
    const double before = candidate.score();
    sites =
        sweep(candidate, sites, {.at_once = panel_->rows() < scorer_.frames() ? 1U : 2U}, random_);
    on_round_(candidate);
    if (candidate.score() < before + 20 * effort().tolerance) break;
  }
}

// Modes start from one chance for each target, and switches from one for each pair.
void Search::reset(Candidate& candidate, const Sites& sites, double rate, Random& random) const {
  if (!context_.settings.mutations[Reset]) return;
  const uint64_t salt = random.next();
  for (const size_t site : sites) {
    const size_t target = rule_of(site).to;
    const bool shares = scorer_.reading().modes && has(targets_[target], site);
    const Clause plain{shares             ? chance_token(rate, mix(salt, target))
                       : has(open_, site) ? chance_token(rate, random.next())
                                          : constant_token(false)};
    if (!outline_.allows(site, plain) || plain == candidate.sites[site]) continue;
    candidate.sites[site] = plain;
    ++context_.tally.tried[Reset];
  }
  scorer_.fit(candidate, all_but(Hole{sites}.outside(candidate)), effort());
}

// With a short memory, each frame's weights tell of its own label.
void Search::restart(Candidate& candidate) {
  reset(candidate, sites_where([](size_t) { return true; }), std::max(rate_, 0.03), random_);
}

// Resets the rules that have a source, a target or a feature in common with a random one, or all
// rules, and puts a target elsewhere in the order.
void Search::reset_and_climb(Candidate& candidate, bool all, Random& random) const {
  enum Scope { Source, Target, SameFeature };
  const double hopeless = candidate.score() - 2 * tuning_.temperature;
  const size_t chosen = random.pick(open_);
  const Feature* feature = all ? nullptr : random.pick(candidate.sites[chosen]).feature;
  const auto scope = static_cast<Scope>(random.below(feature != nullptr ? 3 : 2));
  Sites sites = sites_where([&](size_t site) {
    if (!is_active(candidate, site) || all) return is_active(candidate, site);
    return scope == Source ? rule_of(site).from == rule_of(chosen).from
           : scope == Target
               ? rule_of(site).to == rule_of(chosen).to
               : std::ranges::count(candidate.sites[site], feature, &Token::feature) > 0;
  });
  std::vector<size_t>& priority = candidate.priority;
  if (all) random.shuffle(priority);
  if (scope != SameFeature) {
    std::erase(priority, rule_of(chosen).to);
    priority.insert(priority.begin() + static_cast<ptrdiff_t>(random.below(priority.size() + 1)),
                    rule_of(chosen).to);
  }
  reset(candidate, sites, rate_, random);
  const bool modes = scorer_.reading().modes;
  sweep(candidate, sites, {modes || random.below(3) == 0, scope == SameFeature ? feature : nullptr},
        random);
  for (int round = 0; round < 2 && !sites.empty() && (all || candidate.score() > hopeless); ++round)
    sites = sweep(candidate, sites, {modes}, random);
}

void Search::anneal_and_climb(Candidate& candidate, const Clause& others, Random& random) const {
  const std::vector<Clause> before = candidate.sites;
  anneal(context_, candidate, open_, others, rate_, random);
  scorer_.fit_all(candidate, effort());
  const auto changed = [&](size_t site) {
    return structure_of(candidate.sites[site]) != structure_of(before[site]);
  };
  sweep(candidate, sites_where(changed), {scorer_.reading().modes}, random);
}

bool Search::explore(Candidate& best, double climbed, double work) {
  if (open_.empty()) return true;
  struct Trial {
    Candidate candidate;
    Clause others;  // the comparisons of the latest trials
    bool wanted = true;
  };
  const Settings& settings = context_.settings;
  const double standard = best.score();
  const uint64_t stream = random_.next();
  const size_t patience = std::min(tuning_.patience, 10 * open_.size());
  std::vector<Trial> trials(trials_at_once, {best});
  Clause others;
  size_t done = 0;
  size_t idle = 0;
  const auto goes_on = [&] { return idle < patience && !settings.interrupted(); };

  const auto run = [&](size_t i) {
    Trial& trial = trials[(done + i) % trials_at_once];
    Random random(mix(stream, done + i));
    const bool restarts = (done + i) % 8 == 3;
    if (!trial.wanted) return;
    if (!restarts && !scorer_.reading().modes && random.uniform() < tuning_.annealing) {
      anneal_and_climb(trial.candidate, trial.others, random);
    } else {
      reset_and_climb(trial.candidate, restarts, random);
    }
  };
  const auto take = [&](size_t i) {
    Trial& trial = trials[(done + i) % trials_at_once];
    if (!trial.wanted) return;
    const double before = best.score();
    if (trial.candidate.score() > before && outline_.fits(trial.candidate.sites))
      std::swap(best, trial.candidate);
    for (const Token& token : Hole().outside(trial.candidate)) {
      if (token.kind != Token::Kind::Compare ||
          std::ranges::count(others, token.tie, &Token::tie) > 0)
        continue;
      others.push_back(token);
      if (others.size() > 2 * kernel_lanes) others.erase(others.begin());
    }
    idle = best.score() > before + 10 * effort().tolerance ? 0 : idle + 1;
    settings.progress({"searching", context_.tally.candidates, outline_.size_of(best.sites)});
    trial = {best, others, goes_on()};
  };

  // The work done is the same on any number of threads only between batches. Before the first, a
  // trial is taken to cost a third of the climb.
  const auto begin = static_cast<double>(scorer_.work);
  for (double each = climbed / 3; goes_on();) {
    const double affordable = (begin + work - static_cast<double>(scorer_.work)) / each;
    const auto batch = static_cast<size_t>(
        std::clamp(affordable, 0.0, 2.0 * static_cast<double>(done + trials_at_once)));
    if (batch < 2) break;
    if (!panel_) draw_panel(best);
    parallel_in_order(batch, trials_at_once, run, take);
    done += batch;
    each = (static_cast<double>(scorer_.work) - begin) / static_cast<double>(done);
    on_round_(best);
  }
  if (best.score() > standard + 10 * effort().tolerance) climb(best);
  return idle >= patience;
}

}  // namespace pilot
