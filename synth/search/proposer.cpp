#include "synth/search/proposer.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "synth/fit/tuning.hpp"
#include "synth/search/mutations.hpp"
#include "synth/search/screen.hpp"

namespace pilot {
namespace {

using Kind = Token::Kind;
using Features = std::vector<const Feature*>;

constexpr size_t most_predicates = 5;
constexpr size_t screening_rows = 1024;
constexpr size_t fitting_rows = 4096;
// The loss is only a bound, so a mutant gains more than it shows.
constexpr double hopeful_share = 0.4;

class Proposer {
 public:
  Proposer(const SearchContext& context, const Draft& draft, size_t site, const Brief& brief,
           Random& random)
      : context_(context),
        scorer_(context.scorer),
        site_(site),
        brief_(brief),
        sites_(draft.sites),
        book_(scorer_.codebook(draft, site)),
        fixed_(book_.comparisons()),
        sketches_(context.sketches.begin(), context.sketches.end()) {
    const std::vector<RuleWeights> weights =
        scorer_.weights(draft, site, brief.doubt, brief.free_run);
    fitting_.emplace(scorer_, draft, site, weights, fitting_rows, random);
    if (fitting_->rows() > 2 * screening_rows)
      screening_.emplace(scorer_, draft, site, weights, screening_rows, random);
    if (brief.offered != nullptr) {
      for (int i = 0; i < 3; ++i) book_.charge(brief.offered);
    }
    familiar_ = book_.features();
    partners_ = context.pool.given();
    constexpr size_t most_partners = 48;
    for (const Feature* feature : familiar_) {
      if (feature->function != nullptr && feature->nodes <= 3) partners_.push_back(feature);
    }
    for (const Feature* feature : context.sketches) {
      if (feature->arguments.size() == 1 && feature->nodes == 2 && partners_.size() < most_partners)
        partners_.push_back(feature);
    }
    // What is declared below the hole must not take the few places of what it can use.
    for (Features* features : {&sketches_, &familiar_, &partners_})
      std::erase_if(*features,
                    [&](const Feature* f) { return !scorer_.outline().allows(site, f); });
  }

  std::vector<Candidate> run() {
    const Candidate present{sites_[site_]};
    consider(present.condition, present, {});
    start_afresh(present);
    for (size_t round = 0; round < brief_.expansions && !context_.settings.interrupted(); ++round) {
      // The present condition goes first: its neighbours are the likeliest to be taken up.
      const auto next = std::ranges::min_element(archive_, {}, [&](const Candidate& c) {
        if (c.expanded || size_of(c.condition) == 0) return infinity;
        return &c == archive_.data() ? -infinity : c.loss + hopeful_share * c.price;
      });
      if (next == archive_.end() || next->expanded || size_of(next->condition) == 0) break;
      next->expanded = true;
      expand(Candidate(*next));
    }
    std::vector<Candidate> chosen = shortlist();
    if (brief_.borrows) borrow(chosen);
    return chosen;
  }

 private:
  bool enabled(Mutation mutation) const { return context_.settings.mutations[mutation]; }

  bool admissible(const Clause& condition) {
    const Outline& outline = scorer_.outline();
    const auto banned = [&](const Token& t) {
      return t.feature != nullptr && t.feature == brief_.banned;
    };
    if (!outline.allows(site_, condition) || std::ranges::any_of(condition, banned)) return false;
    if (context_.settings.max_size == SIZE_MAX) return true;
    std::vector<Clause> sites = sites_;
    sites[site_] = condition;
    return outline.size_of(sites) <= context_.settings.max_size;
  }

  void consider(Clause condition, const Candidate& parent,
                std::initializer_list<Mutation> mutations) {
    if (!std::ranges::all_of(mutations, [&](Mutation m) { return enabled(m); }) ||
        !admissible(condition))
      return;
    uint64_t key = structure_of(condition);
    for (const Token& token : condition) {
      if (token.kind == Kind::Compare && !is_free(token, fixed_))
        key += structure_of({token}, true);
      if (token.is_balance()) key += structure_of({token});
    }
    if (!seen_.insert(key).second) return;
    Candidate candidate{.lineage = parent.lineage};
    for (const Mutation mutation : mutations) {
      ++candidate.lineage[mutation];
      ++context_.tally.tried[mutation];
    }
    ++context_.tally.candidates;
    candidate.loss = fitting_->fit(condition, fixed_);
    candidate.price = book_.price(condition);
    candidate.condition = std::move(condition);
    archive_.push_back(std::move(candidate));
  }

  // A predicate with numbers of its own, and with those of each like comparison in other rules.
  std::vector<Token> with_ties(const Token& predicate) const {
    std::vector<Token> variants{predicate};
    if (predicate.feature->is_difference() &&
        std::fabs(predicate.threshold) < 0.5 * predicate.feature->spread) {
      variants.push_back(predicate);
      variants.back().threshold = 0;
      variants.back().width = std::max(predicate.width, 0.3 * std::fabs(predicate.threshold));
    }
    for (const Token& known : fixed_) {
      if (!are_alike(known.feature, predicate.feature)) continue;
      if (std::ranges::any_of(variants, [&](const Token& t) { return t.tied_to(known); })) continue;
      variants.push_back(predicate);
      variants.back().threshold = known.threshold;
      variants.back().width = known.width;
    }
    return variants;
  }

  // The best predicates for the place: among `features` if given, else the familiar and the
  // sketches.
  std::vector<Hit> screen(const Clause& condition, size_t place, size_t count,
                          const Features* features = nullptr) {
    Problem& problem = screening_ ? *screening_ : *fitting_;
    Screen screen(problem, scorer_.kernels(), condition, place);
    std::vector<Hit> hits;
    if (features != nullptr) {
      hits = screen.best(*features, book_, count);
    } else if (screen.ceiling() > 1) {
      hits = screen.best(familiar_, book_, 3);
      const auto simplest = std::span(sketches_).first(std::min(brief_.sketches, sketches_.size()));
      // The simplest get places of their own, or the many variants of one dear feature take all.
      const size_t few = std::min(simplest.size(), 4 * context_.pool.given().size());
      for (const Hit& hit : screen.best(simplest.first(few), book_, 1 + count / 3, true))
        hits.push_back(hit);
      for (const Hit& hit : screen.best(simplest.subspan(few), book_, count, true))
        hits.push_back(hit);
    }
    context_.tally.screened += screen.screened;
    scorer_.work += screen.screened * (problem.rows() / 2 + 400) + 20 * problem.rows();
    return hits;
  }

  void start_afresh(const Candidate& present) {
    const double rate = fitting_->switches() / static_cast<double>(fitting_->rows() + 1);
    for (const Token& plain : {constant_token(false), constant_token(true), chance_token(rate)}) {
      consider(*reset(present.condition, plain), present, {Reset});
    }
    const Clause empty{constant_token(false)};
    for (const Hit& hit : screen(empty, 0, 6)) {
      for (const Token& predicate : with_ties(hit.predicate)) {
        if (size_of(present.condition) == 0) {
          consider(add_predicate(empty, 0, Kind::Or, predicate), present, {AddPredicate});
        } else if (const auto simpler = reset(present.condition, predicate)) {
          consider(*simpler, present, {Reset});
        } else {
          consider(add_predicate(empty, 0, Kind::Or, predicate), present, {Reset, AddPredicate});
        }
      }
      if (hit.rate > 0.3 || fitting_->switches() < 3 ||
          (size_of(present.condition) > 0 && !enabled(Reset)))
        continue;
      consider(add_predicate({hit.predicate}, 0, Kind::And, chance_token(hit.rate)), present,
               {AddPredicate});
    }
  }

  void try_at(const Candidate& parent, Clause condition, size_t place, const std::vector<Hit>& hits,
              std::initializer_list<Mutation> mutations) {
    for (const Hit& hit : hits) {
      for (const Token& predicate : with_ties(hit.predicate)) {
        condition[place] = predicate;
        consider(condition, parent, mutations);
      }
    }
  }

  void try_variants(const Candidate& parent, size_t place, const std::vector<Clause>& variants,
                    Mutation mutation) {
    Features features;
    for (const Clause& variant : variants) features.push_back(variant[place].feature);
    scorer_.work += 600 * variants.size();
    try_at(parent, parent.condition, place, screen(parent.condition, place, 3, &features),
           {mutation});
  }

  void change_predicate(const Candidate& parent, size_t place) {
    const Clause& condition = parent.condition;
    const Token& token = condition[place];
    if (condition.size() > 1)
      consider(remove_predicate(condition, place), parent, {RemovePredicate});
    if (!token.is_test()) return;
    if (token.kind == Kind::Compare) {
      Token released = token;
      released.threshold += 1e-3 * released.width;
      try_at(parent, condition, place, {{released}}, {});
    }
    if (enabled(RemoveFunction))
      try_variants(parent, place, remove_function(context_.pool, condition, place), RemoveFunction);
    if (enabled(ApplyFunction)) {
      const bool over_time = brief_.expansions > 2 && scorer_.values().table().frames() < 100'000;
      try_variants(parent, place,
                   apply_function(context_.pool, condition, place, partners_, over_time),
                   ApplyFunction);
    }
    if (condition.size() > 1)
      try_at(parent, condition, place, screen(condition, place, 2),
             {RemovePredicate, AddPredicate});
  }

  void extend(const Candidate& parent, size_t place, Kind connective) {
    const Clause& condition = parent.condition;
    const Token base_rate =
        chance_token(connective == Kind::And
                         ? 0.5
                         : 0.1 * fitting_->switches() / static_cast<double>(fitting_->rows() + 1));
    const Clause longer = add_predicate(condition, place, connective, base_rate);
    if (std::ranges::count(condition, Kind::Chance, &Token::kind) < 2)
      consider(longer, parent, {AddPredicate});
    try_at(parent, longer, place + 1, screen(longer, place + 1, 3), {AddPredicate});
  }

  void expand(const Candidate& parent) {
    const Clause& condition = parent.condition;
    for (size_t place = 0; place < condition.size(); ++place) {
      if (condition[place].is_predicate()) {
        change_predicate(parent, place);
      } else {
        consider(swap_connective(condition, place), parent, {SwapConnective});
      }
    }
    const bool has_room = condition.size() < 2 * most_predicates - 1 && enabled(AddPredicate);
    if (!has_room || parent.loss - fitting_->entropy() < 2) return;
    const size_t root = condition.size() - 1;
    extend(parent, root, Kind::And);
    extend(parent, root, Kind::Or);
    if (root == 0 || brief_.expansions <= 2) return;
    // Each side of the outermost join may also grow on its own.
    const Kind other = condition[root].kind == Kind::And ? Kind::Or : Kind::And;
    extend(parent, root - 1, other);
    extend(parent, part_begin(condition, root - 1) - 1, other);
  }

  // What other rules say already needs no fit, so it goes straight to an exact score. That finds
  // a rule whose work others are doing, and which the posterior therefore gives no weight.
  void borrow(std::vector<Candidate>& chosen) {
    const Clause& present = sites_[site_];
    std::vector<Clause> clauses;
    for (const Clause& other : sites_) {
      if (size_of(other) > 1 && &other != &present) clauses.push_back(other);
    }
    for (Token known : fixed_) {
      for (const bool above : {true, false}) {
        known.above = above;
        clauses.push_back(add_predicate({constant_token(false)}, 0, Kind::Or, known));
      }
    }
    for (const Clause& clause : clauses) {
      const auto same = [&](const Candidate& c) { return c.condition == clause; };
      if (!enabled(AddPredicate) || !admissible(clause) || std::ranges::any_of(chosen, same))
        continue;
      chosen.push_back({.condition = clause, .lineage = {1}});
      ++context_.tally.tried[AddPredicate];
      ++context_.tally.candidates;
    }
  }

  // By turns the best at the full price and the best at more hopeful ones.
  std::vector<Candidate> shortlist() {
    std::vector<Candidate> chosen;
    while (chosen.size() < brief_.shortlist && !archive_.empty()) {
      const double share =
          std::array{1.0, hopeful_share, 0.15, 1.0, hopeful_share}[chosen.size() % 5];
      const auto best = std::ranges::min_element(
          archive_, {}, [&](const Candidate& c) { return c.loss + share * c.price; });
      chosen.push_back(std::move(*best));
      archive_.erase(best);
    }
    return chosen;
  }

  const SearchContext& context_;
  Scorer& scorer_;
  size_t site_;
  Brief brief_;
  const std::vector<Clause>& sites_;
  Codebook book_;
  std::vector<Token> fixed_;
  Features sketches_;
  std::optional<Problem> fitting_;
  std::optional<Problem> screening_;
  Features familiar_;
  Features partners_;
  std::vector<Candidate> archive_;
  std::unordered_set<uint64_t> seen_;
};

}  // namespace

std::vector<Candidate> propose(const SearchContext& context, const Draft& draft, size_t site,
                               const Brief& brief, Random& random) {
  return Proposer(context, draft, site, brief, random).run();
}

}  // namespace pilot
