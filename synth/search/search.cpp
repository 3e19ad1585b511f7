#include "synth/search/search.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/eval/parallel.hpp"

#include "synth/search/mutations.hpp"

namespace pilot {
namespace {

// A shaken draft that falls further behind than this many nats is given up.
constexpr double hopeless = 12;
constexpr double near_miss = 4;

std::vector<const Feature*> features_in(const Draft& draft, std::span<const size_t> sites) {
  std::vector<const Feature*> features;
  for (const size_t site : sites) {
    for (const Token& token : draft.sites[site]) {
      if (token.feature != nullptr) features.push_back(token.feature);
    }
  }
  return features;
}

}  // namespace

Search::Search(SearchContext context, std::function<void(const Draft&)> on_round)
    : context_(context),
      scorer_(context.scorer),
      model_(scorer_.outline().model()),
      on_round_(std::move(on_round)) {
  open_ = sites_where([](const Rule&) { return true; });
  const auto pairs = static_cast<double>(std::max<size_t>(model_.actions.size() - 1, 1));
  rate_ = std::min(0.2, (scorer_.switches() + 1) /
                            static_cast<double>(scorer_.values().table().frames())) /
          pairs;
}

std::vector<size_t> Search::sites_where(const std::function<bool(const Rule&)>& test) const {
  std::vector<size_t> sites;
  for (size_t site = 0; site < model_.sites.size(); ++site) {
    const auto passes = [&](size_t rule) { return test(model_.rules[rule]); };
    if (std::ranges::any_of(scorer_.outline().rules_of(site), passes)) sites.push_back(site);
  }
  return sites;
}

Effort Search::effort(size_t evaluations) const {
  const double frames = static_cast<double>(scorer_.values().table().frames());
  return {evaluations, 0.02 + 2e-6 * frames, context_.settings.interrupted};
}

double Search::margin() const { return hopeless + 0.02 * scorer_.switches(); }

Brief Search::brief(Reach reach, Random& random) const {
  // An exact score costs a pass over the data, so the more data, the fewer get one.
  const double frames = static_cast<double>(scorer_.values().table().frames());
  const auto shortlist = static_cast<size_t>(std::clamp(700 / std::sqrt(frames), 3.0, 10.0));
  const bool borrows = frames < little_data;
  const double doubt = rate_ * random.pick(std::array{0.0, 0.1, 1.0});
  const bool far = reach == Reach::Far;
  return {.doubt = doubt,
          .free_run = random.uniform() < 0.3,
          .sketches = far ? SIZE_MAX : 300,
          .expansions = far ? 4U : 2U,
          .shortlist = shortlist,
          .borrows = borrows};
}

bool Search::improve(Draft& draft, size_t site, Brief brief, Random& random) const {
  if (context_.settings.interrupted()) return false;
  // A rule that never fires gets no weight, and so could never begin to.
  if (is_constant(draft.sites[site], false)) {
    brief.doubt = std::max(brief.doubt, 0.1 * rate_);
    move_to_an_end(draft, scorer_.outline().rules_of(site)[0], random);
  }
  std::vector<Candidate> candidates = propose(context_, draft, site, brief, random);
  std::erase_if(candidates, [&](const Candidate& c) { return c.condition == draft.sites[site]; });
  std::vector<Draft> trials(candidates.size(), draft);
  parallel_for(trials.size(), [&](size_t i) {
    trials[i].sites[site] = candidates[i].condition;
    if (!context_.settings.interrupted())
      scorer_.fit(trials[i], std::array{site}, effort(12 + 3 * candidates[i].condition.size()));
  });

  // While a feature is on offer or banned, the score is bent to match.
  const auto merit = [&](const Draft& d) {
    if (brief.banned != nullptr &&
        std::ranges::count(d.sites[site], brief.banned, &Token::feature) > 0)
      return -infinity;
    if (brief.offered == nullptr || std::ranges::count(features_in(d, open_), brief.offered) == 0)
      return d.score;
    return d.score + 0.7 * brief.offered->price;
  };
  for (const Draft& trial : trials) {
    if (brief.near_misses != nullptr && trial.score > draft.score - near_miss)
      brief.near_misses->push_back(trial.sites[site]);
  }
  const auto best = std::ranges::max_element(trials, {}, merit);
  if (best == trials.end() || !(merit(*best) > merit(draft) + worthwhile)) return false;
  const bool changed = structure_of(best->sites[site]) != structure_of(draft.sites[site]);
  for (size_t m = 0; m < mutation_names.size(); ++m) {
    context_.tally.accepted[m] += candidates[static_cast<size_t>(best - trials.begin())].lineage[m];
  }
  draft = std::move(*best);
  return changed;
}

bool Search::sweep(Draft& draft, std::vector<size_t> sites, const Brief& brief,
                   Random& random) const {
  // Busy rules tend to go first: they can pay for a feature that the others then use.
  std::vector<double> turn(model_.sites.size());
  for (const size_t site : sites) {
    turn[site] =
        (1 + scorer_.firings(scorer_.outline().rules_of(site)[0])) * std::exp(2 * random.uniform());
  }
  std::ranges::sort(sites, std::greater(), [&](size_t site) { return turn[site]; });
  bool changed = false;
  for (const size_t site : sites) changed = improve(draft, site, brief, random) || changed;
  scorer_.fit_all(draft, effort(40));
  tidy(draft);
  blunt(draft);
  return changed;
}

// A predicate that has come to do nothing may never reach a shortlist, so each is tried exactly.
void Search::tidy(Draft& draft) const {
  for (const size_t site : open_) {
    for (size_t place = draft.sites[site].size();
         place-- > 0 && !context_.settings.interrupted();) {
      const Clause& clause = draft.sites[site];
      if (place >= clause.size() ||
          (!clause[place].is_test() && clause[place].kind != Token::Kind::Chance))
        continue;
      Draft trial = draft;
      trial.sites[site] = remove_predicate(clause, place);
      if (!context_.settings.mutations[RemovePredicate] ||
          !scorer_.outline().allows(site, trial.sites[site]))
        continue;
      scorer_.fit(trial, {}, {});
      ++context_.tally.tried[RemovePredicate];
      if (!(trial.score > draft.score)) continue;
      ++context_.tally.accepted[RemovePredicate];
      draft = std::move(trial);
    }
  }
}

// A fit can overshoot to a width so small that no frame is left on the slope to pull it back.
void Search::blunt(Draft& draft) const {
  for (const size_t site : open_) {
    for (size_t place = 0; place < draft.sites[site].size();) {
      const Token sharp = draft.sites[site][place++];
      if (sharp.kind != Token::Kind::Compare || sharp.width > 1e-3 * sharp.feature->spread)
        continue;
      Draft trial = draft;
      for (Clause& clause : trial.sites) {
        for (Token& token : clause) token.width *= token.tied_to(sharp) ? 10 : 1;
      }
      scorer_.fit(trial, {}, {});
      if (!(trial.score > draft.score)) continue;
      draft = std::move(trial);
      --place;
    }
  }
}

Draft Search::climb(Draft draft, size_t passes) {
  Random random(mix(context_.settings.seed, ++rounds_));
  climb(draft, passes, random, on_round_);
  return draft;
}

void Search::climb(Draft& draft, size_t passes, Random& random,
                   const std::function<void(const Draft&)>& on_pass) const {
  scorer_.fit_all(draft, effort(30));
  for (bool changed = true; changed && passes > 0; --passes) {
    Brief far = brief(Reach::Far, random);
    far.doubt = 0;
    far.free_run = false;
    changed = sweep(draft, open_, far, random);
    on_pass(draft);
  }
}

void Search::loosen(Draft& draft, std::span<const size_t> sites) const {
  for (const size_t site : sites) {
    const Clause chance{chance_token(rate_)};
    if (scorer_.outline().allows(site, chance) && context_.settings.mutations[Reset])
      draft.sites[site] = chance;
  }
  scorer_.fit(draft, sites, effort(12));
}

void Search::reorder(Draft& draft, size_t from, Random& random) const {
  for (std::vector<size_t> rules : scorer_.outline().reorderable()) {
    if (model_.rules[rules[0]].from != from) continue;
    // They stand side by side, in the places of their own indices.
    const size_t first = rules[0];
    random.shuffle(rules);
    std::ranges::copy(rules, draft.order.begin() + static_cast<ptrdiff_t>(first));
  }
}

void Search::move_to_an_end(Draft& draft, size_t rule, Random& random) const {
  for (const std::vector<size_t>& rules : scorer_.outline().reorderable()) {
    if (std::ranges::count(rules, rule) == 0) continue;
    const bool first = random.below(2) == 0;
    std::ranges::stable_partition(std::span(draft.order).subspan(rules[0], rules.size()),
                                  [&](size_t other) { return (other == rule) == first; });
  }
}

Draft Search::shaken(Draft draft, bool restart, std::vector<Clause>& near_misses,
                     Random& random) const {
  const double standard = draft.score;
  const std::vector<const Feature*> features = features_in(draft, open_);
  const Rule& chosen = model_.rules[scorer_.outline().rules_of(random.pick(open_))[0]];
  const auto siblings = sites_where([&](const Rule& rule) { return rule.from == chosen.from; });
  Brief first = brief(random.below(3) == 0 || restart ? Reach::Far : Reach::Near, random);
  std::vector<size_t> sites = siblings;

  enum Shake { Source, Target, Order, Ban, Offer, Drop, Restart };
  auto shake = restart ? Restart
                       : random.pick(std::array{Source, Source, Target, Order, Ban, Ban, Offer,
                                                Drop, Drop, Drop});
  if (features.empty() && (shake == Ban || shake == Offer || shake == Drop)) shake = Source;
  switch (shake) {
    case Restart:
      sites = open_;
      for (size_t from = 0; from < model_.actions.size(); ++from) reorder(draft, from, random);
      loosen(draft, sites);
      break;
    case Source:
      reorder(draft, chosen.from, random);
      loosen(draft, sites);
      break;
    case Target:
      sites = sites_where([&](const Rule& rule) { return rule.to == chosen.to; });
      loosen(draft, sites);
      break;
    case Order:
      reorder(draft, chosen.from, random);
      scorer_.fit(draft, sites, effort(20));
      break;
    case Ban:
    case Offer: {
      const Feature* feature = random.pick(features);
      sites = open_;
      std::erase_if(sites, [&](size_t s) {
        return std::ranges::count(draft.sites[s], feature, &Token::feature) == 0;
      });
      first.banned = feature;
      if (shake == Ban) {
        if (random.below(2) == 0) loosen(draft, sites);
        break;
      }
      // The best stand-in for a feature is offered to every rule at once.
      const size_t site = random.pick(sites);
      std::vector<const Feature*> rivals;
      for (const Candidate& candidate : propose(context_, draft, site, first, random)) {
        for (const Token& token : candidate.condition) {
          if (token.feature != nullptr && std::ranges::count(features, token.feature) == 0)
            rivals.push_back(token.feature);
        }
      }
      first = brief(Reach::Near, random);
      if (!rivals.empty()) first.offered = random.pick(rivals);
      sites = open_;
      std::erase_if(sites, [&](size_t s) { return size_of(draft.sites[s]) == 0; });
      break;
    }
    case Drop: {
      // Whatever the predicate did, the other rules must now find a way to do.
      sites = open_;
      std::erase_if(sites, [&](size_t s) { return size_of(draft.sites[s]) == 0; });
      const size_t site = random.pick(sites);
      const Rule& rule = model_.rules[scorer_.outline().rules_of(site)[0]];
      const Clause shorter = remove_predicate(
          draft.sites[site], part_begin(draft.sites[site], random.below(draft.sites[site].size())));
      if (scorer_.outline().allows(site, shorter) && context_.settings.mutations[RemovePredicate])
        draft.sites[site] = shorter;
      sites = sites_where([&](const Rule& other) { return other.to == rule.to; });
      std::erase_if(sites, [&](size_t s) { return s == site || size_of(draft.sites[s]) > 0; });
      loosen(draft, sites);
      sites = open_;
      std::erase(sites, site);
      break;
    }
  }
  first.near_misses = &near_misses;
  sweep(draft, sites, first, random);

  for (int pass = 0; pass < 2 && (restart || draft.score > standard - margin()); ++pass) {
    Brief next = brief(Reach::Near, random);
    next.near_misses = &near_misses;
    if (!sweep(draft, sites, next, random)) break;
  }

  return draft;
}

std::optional<Draft> pruned(Scorer& scorer, const Draft& draft) {
  std::vector<std::pair<size_t, Draft>> trials;
  for (size_t site = 0; site < draft.sites.size(); ++site) {
    const Clause& condition = draft.sites[site];
    for (size_t place = 0; place < condition.size(); ++place) {
      if (!condition[place].is_test()) continue;
      Clause blurred = condition;
      blurred[place] = chance_token(condition.size() == 1 ? 0.02 : 0.5);
      const bool has_chance = std::ranges::count(condition, Token::Kind::Chance, &Token::kind) > 0;
      for (const Clause& shorter : {remove_predicate(condition, place), blurred}) {
        if (!scorer.outline().allows(site, shorter) || (has_chance && shorter == blurred)) continue;
        trials.emplace_back(site, draft).second.sites[site] = shorter;
      }
    }
  }
  parallel_for(trials.size(), [&](size_t i) {
    scorer.fit(trials[i].second, std::array{trials[i].first}, {10, 0.3});
  });
  const auto best =
      std::ranges::max_element(trials, {}, [](const auto& trial) { return trial.second.score; });
  if (best == trials.end()) return std::nullopt;
  scorer.fit_all(best->second, {20, 0.1});
  return std::move(best->second);
}

}  // namespace pilot
