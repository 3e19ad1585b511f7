#include "synth/search/anneal.hpp"

#include <algorithm>
#include <cmath>

#include "synth/search/analogy.hpp"
#include "synth/search/mutations.hpp"

namespace pilot {
namespace {

using Kind = Token::Kind;

// Each is drawn as often as it stands here. Two in a row put one predicate in another's place, and
// the empty move exchanges two targets in the order.
const std::vector<std::vector<Mutation>> moves{{AddPredicate},
                                               {AddPredicate},
                                               {RemovePredicate},
                                               {RemovePredicate, AddPredicate},
                                               {RemovePredicate, AddPredicate},
                                               {SwapConnective},
                                               {Reset},
                                               {Reset},
                                               {}};

class Walk {
 public:
  Walk(const SearchContext& context, const Candidate& start, const Clause& others, double rate,
       Random& random)
      : rate_(rate), random_(random) {
    const Clause own = Hole().outside(start);
    for (const Token& token : own) {
      if (token.kind != Kind::Compare) continue;
      known_.insert(known_.end(), 3, token);
      for (const Feature* analogue : analogues(context, token.feature)) {
        if (context.pool.measure(*analogue).spread == 0) continue;
        known_.push_back(token);
        known_.back().feature = analogue;
      }
    }
    Clause rest = others;
    copy_numbers(own, rest);
    known_.insert(known_.end(), rest.begin(), rest.end());
  }

  bool is_empty() const { return known_.empty(); }

  Clause mutated(const Clause& condition, const std::vector<Mutation>& move, const Clause& other) {
    size_t place = random_.below(condition.size());
    if (move[0] == AddPredicate) {
      const Kind connective = random_.below(2) == 0 ? Kind::And : Kind::Or;
      return add_predicate(condition, place, connective, predicate(connective));
    }
    if (move[0] == SwapConnective) {
      const Kind kind = condition[place].kind;
      return kind == Kind::And || kind == Kind::Or ? swap_connective(condition, place) : condition;
    }
    if (move[0] == Reset) return random_.below(3) == 0 ? other : Clause{predicate(Kind::Or)};
    while (!condition[place].is_predicate()) --place;
    return move.size() == 1 ? remove_predicate(condition, place)
                            : replaced(condition, place, {predicate(Kind::And)});
  }

 private:
  Token predicate(Kind connective) {
    if (random_.below(8) == 0) {
      return chance_token(connective == Kind::And ? random_.uniform() : rate_ * random_.uniform(),
                          random_.next());
    }
    Token token = random_.pick(known_);
    token.above = random_.below(2) == 0;
    return token;
  }

  Clause known_;
  double rate_;
  Random& random_;
};

}  // namespace

void anneal(const SearchContext& context, Candidate& candidate, const std::vector<size_t>& sites,
            const Clause& others, double rate, Random& random) {
  Scorer& scorer = context.scorer;
  const Settings& settings = context.settings;
  const Tuning& tuning = scorer.tuning();
  Walk walk(context, candidate, others, rate, random);
  const auto is_admissible = [&](const Candidate& next, size_t site) {
    const Clause& condition = next.sites[site];
    return condition != candidate.sites[site] && is_well_formed(condition) &&
           condition.size() <= tuning.predicates && scorer.outline().allows(site, condition) &&
           scorer.outline().fits(next.sites);
  };
  const double start = candidate.score();
  Candidate best = candidate;
  // About as much work as a trial of the other kind.
  const double steps = tuning.work / 1500 / static_cast<double>(scorer.frames() + 500);
  for (double left = steps; left > 0 && !walk.is_empty() && !settings.interrupted(); left -= 1) {
    Candidate next = candidate;
    const size_t site = random.pick(sites);
    const std::vector<Mutation>& move = random.pick(moves);
    if (move.empty()) {
      const size_t first = random.below(next.priority.size());
      std::swap(next.priority[first], next.priority[random.below(next.priority.size())]);
    } else {
      const Clause& other = candidate.sites[random.pick(sites)];
      next.sites[site] = walk.mutated(candidate.sites[site], move, other);
      const auto enabled = [&](Mutation m) { return settings.mutations[m]; };
      if (!std::ranges::all_of(move, enabled) || !is_admissible(next, site)) continue;
    }
    ++context.tally.candidates;
    scorer.score(next);
    scorer.work += 15000;
    for (const Mutation mutation : move) {
      ++context.tally.tried[mutation];
      context.tally.accepted[mutation] += next.score() > best.score() ? 1 : 0;
    }
    if (next.score() <
        candidate.score() + tuning.temperature * left / steps * std::log(random.uniform()))
      continue;
    candidate = std::move(next);
    if (candidate.score() > best.score()) best = candidate;
  }
  if (best.score() > start + tuning.tolerance) candidate = std::move(best);
}

}  // namespace pilot
