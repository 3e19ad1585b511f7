#include "synth/search/anneal.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "synth/search/mutations.hpp"

namespace pilot {
namespace {

using Kind = Token::Kind;

constexpr size_t most_words = 48;
constexpr size_t longest_clause = 7;  // tokens

constexpr double hottest = 3;  // nats
constexpr double coldest = 0.6;

bool repeats_itself(const Clause& clause) {
  return std::ranges::any_of(clause, [&](const Token& token) {
    return token.is_test() && std::ranges::count(clause, token) > 1;
  });
}

class Walk {
 public:
  Walk(const SearchContext& context, Draft draft, std::span<const size_t> open,
       const Vocabulary& vocabulary, double rate, Random& random)
      : context_(context),
        outline_(context.scorer.outline()),
        vocabulary_(vocabulary.tests()),
        rate_(rate),
        random_(random),
        now_(std::move(draft)),
        open_(open) {
    for (const Feature* feature : context.pool.given()) {
      if (feature->is_flag()) flags_.push_back(feature);
    }
    collect_words();
  }

  const Draft& now() const { return now_; }

  void step(double temperature) {
    Draft next = now_;
    const std::optional<Mutation> mutation = change(next);
    if ((mutation && !context_.settings.mutations[*mutation]) || !admissible(next)) return;
    const double least = now_.score + temperature * std::log(random_.uniform());
    uint64_t key = 0;
    for (const Clause& clause : next.sites) key = mix(key, structure_of(clause, true));
    for (const size_t rule : next.order) key = mix(key, rule);
    const auto [known, fresh] = scores_.try_emplace(key);
    if (!fresh && !(known->second > least)) return;
    context_.scorer.fit(next, {}, {});
    known->second = next.score;
    context_.scorer.work += 10'000;
    ++context_.tally.candidates;
    if (mutation) ++context_.tally.tried[*mutation];
    if (!(next.score > least)) return;
    if (mutation && next.score > now_.score) ++context_.tally.accepted[*mutation];
    now_ = std::move(next);
    collect_words();
  }

  void refit() {
    context_.scorer.fit_all(now_, {15, 0.1, context_.settings.interrupted});
    collect_words();
    scores_.clear();
  }

 private:
  void collect_words() {
    own_.clear();
    for (const size_t site : open_)
      std::ranges::copy_if(now_.sites[site], std::back_inserter(own_), &Token::is_test);
  }

  bool admissible(const Draft& next) const {
    for (const size_t site : open_) {
      const Clause& clause = next.sites[site];
      if (clause != now_.sites[site] && (clause.size() > longest_clause || repeats_itself(clause) ||
                                         !outline_.allows(site, clause)))
        return false;
    }
    if (next.sites == now_.sites && next.order == now_.order) return false;
    return context_.settings.max_size == SIZE_MAX ||
           outline_.size_of(next.sites) <= context_.settings.max_size;
  }

  // Now and then with the numbers of a like comparison that the draft has already.
  Token test(bool own) {
    Token token = random_.pick(own || vocabulary_.empty() ? own_ : vocabulary_);
    token.above = random_.below(2) == 0;
    const Token& other = random_.pick(own_);
    if (token.kind == Kind::Compare && other.kind == Kind::Compare &&
        are_alike(token.feature, other.feature) && random_.uniform() < (own ? 0.2 : 0.7)) {
      token.threshold = other.threshold;
      token.width = other.width;
    }
    return token;
  }

  Token predicate(Kind connective) {
    if (!flags_.empty() && random_.below(4) == 0)
      return test_token(random_.pick(flags_), random_.below(2) == 0);
    if (!own_.empty() && random_.below(6) > 0) return test(random_.below(4) > 0);
    return chance_token(connective == Kind::And ? random_.uniform()
                                                : rate_ * std::exp(1 - 4 * random_.uniform()));
  }

  // Puts another comparison in the place of one, wherever that stands.
  void substitute_everywhere(Draft& next) {
    const Token old = random_.pick(own_);
    const Token fresh = test(random_.below(4) == 0);
    const bool whole_feature = random_.below(2) == 0;
    for (const size_t site : open_) {
      for (Token& token : next.sites[site]) {
        if (token.feature != old.feature || !(whole_feature || token.tied_to(old))) continue;
        const bool above = token.above == fresh.above;
        token = fresh;
        token.above = above;
      }
    }
  }

  void reorder(Draft& next) {
    const std::vector<size_t>& rules = random_.pick(outline_.reorderable());
    std::swap(next.order[random_.pick(rules)], next.order[random_.pick(rules)]);
  }

  std::optional<Mutation> change(Draft& next) {
    Clause& clause = next.sites[random_.pick(open_)];
    const size_t place = random_.below(clause.size());
    const Kind connective = random_.below(2) == 0 ? Kind::And : Kind::Or;
    const size_t kind = random_.below(20);
    if (kind < 2 && !outline_.reorderable().empty()) {
      reorder(next);
      return std::nullopt;
    }
    if (kind < 5 && !own_.empty()) {
      substitute_everywhere(next);
      return Reset;
    }
    if (kind < 7) {
      clause = random_.below(4) == 0 ? Clause{constant_token(random_.below(2) == 0)}
                                     : Clause{predicate(Kind::Or)};
      return Reset;
    }
    if (kind < 13) {
      clause = add_predicate(clause, place, connective, predicate(connective));
      return AddPredicate;
    }
    if (!clause[place].is_predicate()) {
      clause = swap_connective(clause, place);
      return SwapConnective;
    }
    if (kind < 15 && clause[place].kind == Kind::Compare && clause[place].feature->has_missing) {
      clause[place].when_missing = !clause[place].when_missing;
      return std::nullopt;
    }
    if (kind < 17) {
      clause[place] = predicate(connective);
      return AddPredicate;
    }
    clause = remove_predicate(clause, place);
    return RemovePredicate;
  }

  const SearchContext& context_;
  const Outline& outline_;
  const std::vector<Token>& vocabulary_;
  double rate_;
  Random& random_;
  Draft now_;
  std::span<const size_t> open_;
  std::vector<Token> own_;
  std::vector<const Feature*> flags_;
  std::unordered_map<uint64_t, double> scores_;  // of the drafts tried since the last refit
};

}  // namespace

void Vocabulary::learn(std::span<const Clause> clauses) {
  for (const Clause& clause : clauses) {
    for (const Token& token : clause) {
      if (!token.is_test()) continue;
      std::erase_if(tests_, [&](const Token& known) {
        return known.feature == token.feature && std::fabs(known.threshold - token.threshold) <=
                                                     2 * std::max(known.width, token.width);
      });
      tests_.push_back(token);
      if (tests_.size() > most_words) tests_.erase(tests_.begin());
    }
  }
}

Draft anneal(const SearchContext& context, Draft draft, std::span<const size_t> open,
             const Vocabulary& vocabulary, double rate, size_t steps, Random& random) {
  Walk walk(context, draft, open, vocabulary, rate, random);
  for (size_t step = 1; step <= steps && !context.settings.interrupted(); ++step) {
    walk.step(std::lerp(hottest, coldest, static_cast<double>(step) / static_cast<double>(steps)));
    if (step % 250 == 0) walk.refit();
    if (walk.now().score > draft.score + 0.01) draft = walk.now();
  }
  return draft;
}

}  // namespace pilot
