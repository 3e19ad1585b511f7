#include "synth/search/beam.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "synth/features/sketches.hpp"
#include "synth/objective/description.hpp"
#include "synth/search/analogy.hpp"
#include "synth/search/mutations.hpp"
#include "synth/search/screen.hpp"

namespace pilot {
namespace {

using Kind = Token::Kind;
using Mutations = std::initializer_list<Mutation>;

class Beam {
 public:
  Beam(const SearchContext& context, Panel& panel, const Candidate& candidate, const Hole& hole,
       const Weights& weights, const Feature* tabu, Random& random)
      : context_(context),
        scorer_(context.scorer),
        tuning_(scorer_.tuning()),
        panel_(panel),
        candidate_(candidate),
        hole_(hole),
        tabu_(tabu),
        random_(random),
        problem_(scorer_, panel, weights, tuning_.fitted_rows(), random),
        outside_(hole.outside(candidate)),
        sites_(candidate.sites) {}

  std::vector<Mutant> run() {
    const std::vector<Clause> present = hole_.contents(candidate_);
    for (const Clause& condition : present) consider(condition, {}, {});
    const size_t own = present.size() == 1 ? archive_.size() : 0;
    start_afresh(size_of(present[0]) > 0 || present.size() > 1);
    // One condition is mutated further: what is there or, if that has no test, the best new one.
    // More steps of the search pay better than deeper ones.
    const auto next = std::ranges::min_element(archive_, {}, [&](const Mutant& m) {
      if (size_of(m.condition) == 0) return infinity;
      return own > 0 && &m == archive_.data() ? -infinity : m.loss + tuning_.optimism * m.length;
    });
    if (next != archive_.end() && size_of(next->condition) > 0) expand(Mutant(*next));
    if (own > 0) archive_.erase(archive_.begin());
    return shortlist();
  }

 private:
  bool is_free(Tie tie) const { return std::ranges::count(outside_, tie, &Token::tie) == 0; }
  bool is_usable(const Feature* feature) const {
    return feature != tabu_ && scorer_.outline().allows(hole_.sites[0], feature);
  }
  Token chance(double p) { return chance_token(p, random_.next()); }

  bool is_admissible(const Clause& condition) {
    const size_t factors = count_of(condition, Kind::Factor);
    if (!is_well_formed(condition) || factors > tuning_.predicates ||
        condition.size() / 2 - factors >= tuning_.predicates ||
        (tabu_ != nullptr && std::ranges::count(condition, tabu_, &Token::feature) > 0) ||
        (hole_.comparison && (size_of(condition) <= condition.size() / 2 || factors > 0)))
      return false;
    hole_.fill(candidate_, condition, sites_);
    const Outline& outline = scorer_.outline();
    return std::ranges::all_of(hole_.sites,
                               [&](size_t site) { return outline.allows(site, sites_[site]); }) &&
           outline.fits(sites_);
  }

  void consider(Clause condition, const Mutant& parent, Mutations mutations) {
    const auto enabled = [&](Mutation m) { return context_.settings.mutations[m]; };
    const auto is_fixed = [&](Tie tie) { return !is_free(tie); };
    if (!std::ranges::all_of(mutations, enabled) || !is_admissible(condition) ||
        !seen_.insert(structure_of(condition, is_fixed)).second)
      return;
    Mutant mutant{.lineage = parent.lineage};
    for (const Mutation mutation : mutations) {
      ++mutant.lineage[mutation];
      ++context_.tally.tried[mutation];
    }
    ++context_.tally.candidates;
    mutant.loss = problem_.fit(condition, [&](Tie tie) { return is_free(tie); });
    hole_.fill(candidate_, condition, sites_);
    mutant.length = scorer_.length(sites_);
    scorer_.work += 8000 + 10 * sites_.size();
    mutant.condition = std::move(condition);
    archive_.push_back(std::move(mutant));
  }

  // The few that gain most for their length, by turns at the full length and at an optimistic one.
  std::vector<Hit> best_of(const std::vector<Hit>& hits, bool familiar = false) {
    context_.tally.screened += hits.size();
    std::vector<Hit> best;
    while (best.size() < tuning_.shortlist / 2) {
      const double share = familiar               ? 0
                           : best.size() % 2 == 0 ? tuning_.optimism
                                                  : 1 / tuning_.optimism;
      const Hit* next = nullptr;
      double most = -infinity;
      for (const Hit& hit : hits) {
        const double merit =
            hit.gain - share * (hit.feature->length +
                                surcharge(*hit.feature, scorer_.reading().modes, tuning_));
        // Two features with one gain split the frames alike.
        if (merit > most && hit.gain > 1 && is_usable(hit.feature) &&
            std::ranges::count(best, hit.gain, &Hit::gain) == 0)
          std::tie(most, next) = std::pair(merit, &hit);
      }
      if (next == nullptr) break;
      best.push_back(*next);
    }
    std::erase_if(best,
                  [&](const Hit& hit) { return context_.pool.measure(*hit.feature).spread == 0; });
    return best;
  }

  // Among the base sketches, and the features that the candidate has, which are short to name
  // again.
  std::vector<Hit> best_anywhere(const Screen& screen) {
    if (!familiar_) {
      Features features;
      for (const Token& token : Hole().outside(candidate_)) {
        if (token.is_test() && std::ranges::count(features, token.feature) == 0)
          features.push_back(token.feature);
      }
      for (const Feature* feature : Features(features)) {
        for (const Feature* analogue : analogues(context_, feature)) {
          if (features.size() < 4 * kernel_lanes && std::ranges::count(features, analogue) == 0)
            features.push_back(analogue);
        }
      }
      familiar_ = panel_.shelve(std::move(features));
    }
    std::vector<Hit> hits;
    for (const Shelf* shelf : {&panel_.sketches(), &std::as_const(*familiar_)}) {
      for (const Hit& hit : best_of(screen.hits(*shelf), shelf != &panel_.sketches()))
        hits.push_back(hit);
    }
    for (const Hit& hit : best_of(screen.sets(context_.pool, panel_))) hits.push_back(hit);
    return hits;
  }

  // The values on either side of a split.
  std::pair<double, double> neighbours(const Hit& hit) {
    double below = -infinity;
    double above = infinity;
    const auto values = panel_.values(*hit.feature);
    for (const uint32_t row : problem_.rows()) {
      const double x = (*values)[row];
      below = std::max(below, x <= hit.cut ? x : -infinity);
      above = std::min(above, x > hit.cut ? x : infinity);
    }
    return {below, above};
  }

  // Between 0 and 1 alone, nobody speaks of a trend.
  Token as_step_if_two_valued(Token trend) {
    const auto values = panel_.values(*trend.feature);
    const std::pair range = finite_range(*values);
    if (std::ranges::any_of(*values, [&](double x) { return x > range.first && x < range.second; }))
      return trend;
    trend.location *= (range.second - range.first) / trend.feature->scale.spread;
    trend.step = (range.first + range.second) / 2;
    trend.above = true;
    return trend;
  }

  // A trend, or a step at a round number that multiplies the rarer side.
  Clause factors(const Hit& hit) {
    const Feature* feature = hit.feature;
    const double spread = feature->is_flag() ? 2e30 : feature->scale.spread;
    Token token = factor_token(feature, hit.slope * spread, random_.next());
    if (hit.slope != 0) return {feature->is_flag() ? token : as_step_if_two_valued(token)};
    const auto [below, above] = neighbours(hit);
    if (feature->is_flag() || !std::isfinite(above - below)) return {};
    token.above = hit.above == (hit.share < 0.5);
    token.location = std::log(std::clamp(hit.inside / std::max(hit.outside, 1e-9F), 1.0F, 20.0F)) *
                     (token.above == hit.above ? 1 : -1);
    const double slack = above - below > spread / 100 ? 0 : spread / 20;
    token.step = roundest(token.above ? below : above, [&](double x) {
      return token.above ? x >= below - slack && x < above + slack
                         : x > below - slack && x <= above + slack;
    });
    return {token};
  }

  // The hit as a test with numbers of its own, with none, and with those of each like comparison.
  Clause tests(const Hit& hit) {
    Token own = test_token(hit.feature, hit.above, random_.next());
    if (own.kind == Kind::Flag) return {own};
    std::tie(own.least, own.most) = finite_range(*panel_.values(*hit.feature));
    const auto [below, above] = neighbours(hit);
    if (!(own.least < own.most)) return {};
    const double spread = hit.feature->scale.spread;
    const double gap = std::isfinite(above - below) ? above - below : 0;
    own.when_missing = hit.when_missing;
    own.location = gap > 0 ? below + gap / 2 : std::isfinite(below) ? own.most : own.least;
    own.width = std::clamp(std::max(hit.scatter / 6, gap / 8), 1e-3 * spread, 0.3 * spread);

    Clause all{own};
    if (hit.feature->is_difference() && own.least < 0 && own.most > 0 &&
        std::fabs(own.location) < spread / 2) {
      Token& balanced = all.emplace_back(own);
      balanced.balanced = true;
      balanced.width = std::max(own.width, std::fabs(std::exchange(balanced.location, 0)) / 3);
    }
    for (Token known : outside_) {
      if (known.kind != Kind::Compare || !are_alike(known.feature, hit.feature) ||
          known.location <= own.least || known.location >= own.most ||
          (known.balanced && !hit.feature->is_difference()))
        continue;
      known.feature = hit.feature;
      known.above = hit.above;
      known.when_missing = hit.when_missing;
      all.push_back(known);
    }
    return all;
  }

  Screen screen_at(const Clause& condition, size_t place, bool of_rate = false) {
    return {scorer_, problem_,
            problem_.narrowed(part_at(condition, place),
                              replaced(condition, place, {constant_token(true)}),
                              replaced(condition, place, {constant_token(false)})),
            of_rate, random_};
  }

  void try_at(const Mutant& parent, Clause condition, size_t place, const std::vector<Hit>& hits,
              Mutations mutations) {
    const bool is_factor = condition[place].kind == Kind::Factor;
    for (const Hit& hit : hits) {
      for (const Token& predicate : is_factor ? factors(hit) : tests(hit)) {
        condition[place] = predicate;
        consider(condition, parent, mutations);
      }
    }
  }

  // From `false` and from a chance: where the hole has a test already, that takes a reset.
  void start_afresh(bool resets) {
    if (resets && !context_.settings.mutations[Reset]) return;
    Mutant blank;
    blank.lineage[Reset] = resets ? 1 : 0;
    context_.tally.tried[Reset] += blank.lineage[Reset];
    const Screen screen(scorer_, problem_, problem_.weights(), false, random_);
    consider({constant_token(false)}, blank, resets ? Mutations{} : Mutations{RemovePredicate});
    consider({constant_token(true)}, blank, resets ? Mutations{} : Mutations{Reset});
    const Clause rate{chance(screen.rate())};
    consider(rate, blank, {AddPredicate});
    if (screen.ceiling() < 1) return;
    for (const Hit& hit : best_anywhere(screen)) {
      for (const Token& test : tests(hit)) {
        consider({test}, blank, {AddPredicate});
        // A flag has no width that could stand in for a chance.
        if (hit.inside < (test.kind == Kind::Flag ? 0.99 : 0.5)) {
          consider(add_predicate({test}, 0, Kind::And, chance(hit.inside)), blank,
                   {AddPredicate, AddPredicate});
        }
      }
    }
    multiply(blank, rate, 0);
  }

  void multiply(const Mutant& parent, const Clause& condition, size_t place) {
    const Clause longer = add_predicate(condition, place, Kind::Times, {Kind::Factor});
    try_at(parent, longer, place + 1, best_anywhere(screen_at(condition, place, true)),
           {AddPredicate});
  }

  void extend(const Mutant& parent, size_t place, Kind connective) {
    const bool both = connective == Kind::And;
    Clause longer = add_predicate(parent.condition, place, connective, constant_token(both));
    const Screen screen = screen_at(longer, place + 1);
    if (screen.ceiling() < 1) return;
    try_at(parent, longer, place + 1, best_anywhere(screen), {AddPredicate});
    longer[place + 1] = chance(both ? std::min(screen.rate(), 0.8) : screen.rate() / 2);
    if (count_of(longer, Kind::Chance) <= 2) consider(longer, parent, {AddPredicate});
  }

  void change_test(const Mutant& parent, size_t place) {
    const Clause& condition = parent.condition;
    const Token& token = condition[place];
    const bool is_factor = token.kind == Kind::Factor;
    // A factor's rivals are judged against the rate without it.
    const Screen screen = is_factor ? [&] {
      Clause rest = remove_predicate(condition, place);
      size_t end = place - 1;
      while (end + 1 < rest.size() && rest[end + 1].kind == Kind::Factor) end += 2;
      return screen_at(rest, end, true);
    }()
                                    : screen_at(condition, place);
    const auto try_shelf = [&](const Shelf& shelf, Mutations mutations) {
      try_at(parent, condition, place, best_of(screen.hits(shelf)), mutations);
    };
    if (context_.settings.mutations[ApplyFunction])
      try_shelf(*panel_.mutants(token.feature), {ApplyFunction});
    if (token.feature->category != nullptr) {
      try_at(parent, condition, place, best_of(screen.sets(context_.pool, panel_, token.feature)),
             {ApplyFunction});
    }
    try_shelf(panel_.shelve(with_function_removed(context_.pool, token.feature)), {RemoveFunction});
    if (condition.size() > 1) {
      try_at(parent, condition, place, best_anywhere(screen), {RemovePredicate, AddPredicate});
    }
  }

  void expand(const Mutant& parent) {
    const Clause& condition = parent.condition;
    const size_t root = condition.size() - 1;
    for (size_t place = 0; place <= root; ++place) {
      const Token& token = condition[place];
      if (token.kind == Kind::And || token.kind == Kind::Or)
        consider(swap_connective(condition, place), parent, {SwapConnective});
      if (token.is_predicate() && root > 0)
        consider(remove_predicate(condition, place), parent, {RemovePredicate});
      if (token.is_test()) change_test(parent, place);
      const bool ends_rate = (token.kind == Kind::Chance || token.kind == Kind::Times) &&
                             (place == root || condition[place + 1].kind != Kind::Factor);
      if (ends_rate) multiply(parent, condition, place);
      // A steep rate may be a threshold.
      if (ends_rate && token.kind == Kind::Times &&
          condition.size() > part_at(condition, place).size()) {
        try_at(parent, replaced(condition, place, {constant_token(true)}),
               part_begin(condition, place), best_anywhere(screen_at(condition, place)),
               {RemovePredicate, AddPredicate});
      }
    }
    if (condition.size() / 2 - count_of(condition, Kind::Factor) + 1 >= tuning_.predicates) return;
    extend(parent, root, Kind::And);
    extend(parent, root, Kind::Or);
    if (root == 0 || condition[root].kind == Kind::Times) return;
    // Each side of the outermost join may also grow on its own.
    const Kind other = condition[root].kind == Kind::And ? Kind::Or : Kind::And;
    for (const size_t side : {root - 1, part_begin(condition, root - 1) - 1}) {
      if (condition[side].kind != Kind::Chance || other == Kind::And) extend(parent, side, other);
    }
  }

  // By turns the best at the full length and at an optimistic one.
  std::vector<Mutant> shortlist() {
    std::vector<Mutant> chosen;
    while (chosen.size() < tuning_.shortlist && !archive_.empty()) {
      const double share = std::pow(tuning_.optimism, chosen.size() % 3);
      const auto best = std::ranges::min_element(
          archive_, {}, [&](const Mutant& m) { return m.loss + share * m.length; });
      chosen.push_back(std::move(*best));
      archive_.erase(best);
    }
    return chosen;
  }

  const SearchContext& context_;
  Scorer& scorer_;
  const Tuning& tuning_;
  Panel& panel_;
  const Candidate& candidate_;
  const Hole& hole_;
  const Feature* tabu_;
  Random& random_;
  Problem problem_;
  Clause outside_;
  std::vector<Clause> sites_;  // the candidate's, with the latest mutant in the hole
  std::optional<Shelf> familiar_;
  std::vector<Mutant> archive_;
  std::unordered_set<uint64_t> seen_;
};

}  // namespace

std::vector<Mutant> propose(const SearchContext& context, Panel& panel, const Candidate& candidate,
                            const Hole& hole, const Weights& weights, const Feature* tabu,
                            Random& random) {
  return Beam(context, panel, candidate, hole, weights, tabu, random).run();
}

}  // namespace pilot
