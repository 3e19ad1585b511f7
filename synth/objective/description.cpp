#include "synth/objective/description.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace pilot {
namespace {

using Kind = Token::Kind;
using std::numbers::ln2;

// In units of the significance. The data should show both sides of a threshold, though a column
// that rests at 0 has little below. A wide slope whose middle only outliers reach is a rate in
// disguise.
double tail_length(const Token& token) {
  const Summary& scale = token.feature->scale;
  const bool outlying = token.location < scale.low || token.location > scale.high;
  if (outlying && token.width > scale.spread / 4) return 8;
  return std::min(token.location - token.least, token.most - token.location) < token.width ? 2 : 0;
}

// Of two comparisons that bound one feature from either side: how far the thresholds overlap.
std::optional<double> overlap(const Token& a, const Token& b) {
  if (a.kind != Kind::Compare || b.kind != a.kind || a.feature != b.feature || a.above == b.above)
    return std::nullopt;
  return a.above ? b.location - a.location : a.location - b.location;
}

// Whether an `and` joins two comparisons that hold together only by their softness.
bool contradicts_itself(const Clause& condition) {
  using Tests = std::vector<const Token*>;
  bool found = false;
  fold(
      condition, [](const Token& token, size_t) { return Tests{&token}; },
      [&](Kind kind, Tests all, const Tests& more) {
        if (kind != Kind::And) return Tests();
        for (const Token* a : all) {
          for (const Token* b : more) found = found || overlap(*a, *b).value_or(0) < 0;
        }
        all.insert(all.end(), more.begin(), more.end());
        return all;
      });
  return found;
}

using Written = std::pair<const Rule*, const Clause*>;

// A rule under another with the same condition fires only by its softness. One that undoes another
// over a range of values makes a chance out of switching to and fro.
bool clash(const Written& earlier, const Written& later) {
  const Clause& a = *earlier.second;
  const Clause& b = *later.second;
  if (earlier.first->from == later.first->from) return a == b && count_of(a, Kind::Chance) == 0;
  return earlier.first->from == later.first->to && earlier.first->to == later.first->from &&
         a.size() == 1 && b.size() == 1 &&
         overlap(a[0], b[0]).value_or(0) > 2 * (a[0].width + b[0].width);
}

// Each call gives the length of one more thing, given all that came before.
class Code {
 public:
  Code(double switches, double actions, bool modes, const Tuning& tuning)
      : per_number_(std::log1p(switches / actions) / 2),
        per_word_(tuning.reading_cost * switches),
        per_factor_((modes ? per_number_ : per_number_ / 2) + ln2),
        modes_(modes),
        tuning_(tuning) {}

  // A Chinese restaurant for each target: the rules into one action tend to say the same, or a part
  // of it. A copy is still read again, at a nat for each test.
  double rule(const Clause& condition, size_t target) {
    double siblings = 0;
    double copies = 0;
    for (const auto& [earlier, its_target] : rules_) {
      if (its_target != target) continue;
      siblings += 1;
      const bool is_part = !std::ranges::search(*earlier, condition).empty();
      copies += *earlier == condition ? 1
                : is_part             ? 2 / static_cast<double>(earlier->size() + 1)
                                      : 0;
    }
    rules_.emplace_back(&condition, target);
    const auto tests = static_cast<double>(size_of(condition));
    tests_ += tests;
    if (copies > 0) return std::log((siblings + tuning_.independence) / copies) + tests;
    double nats = std::log1p(siblings / tuning_.independence);
    for (const Token& part : condition) nats += token(part);
    return nats;
  }

  // Of reading all the tests so far. Each is harder to keep in mind than the one before.
  double reading(size_t actions) const {
    return per_word_ * tests_ *
           (1 + std::pow(tests_ / static_cast<double>(std::max(tuning_.handful, actions)), 2));
  }

 private:
  // A part is one of three connectives, or a predicate: a test or a chance, and now and then
  // `true`.
  double token(const Token& token) {
    const double predicate = -std::log(1 - tuning_.join);
    switch (token.kind) {
      case Kind::And:
      case Kind::Or: return std::log(3 / tuning_.join);
      // Where one thing bears on a rate of switching, many do.
      case Kind::Times: return std::exchange(has_rate_, !modes_) ? ln2 : std::log(3 / tuning_.join);
      case Kind::False:
      case Kind::True: return predicate + 3 * ln2;
      case Kind::Chance: return predicate + 2 * ln2 + numbers(token, per_number_);
      // A factor is seldom far from 1, and the data places a step only roughly.
      case Kind::Factor:
        return feature(token.feature) + numbers(token, per_factor_ + (token.step ? 2 * ln2 : 0));
      case Kind::Flag: return predicate + 2 * ln2 + feature(token.feature);
      case Kind::Compare: break;
    }
    const double threshold =
        token.balanced ? ln2 : per_number_ + tail_length(token) * tuning_.significance;
    return predicate + (token.when_missing ? 4 : 2) * ln2 + feature(token.feature) +
           numbers(token, per_number_ + threshold);
  }

  // Those of a like comparison, or new ones of the given length.
  double numbers(const Token& token, double fresh) {
    const auto like = [&](const Token* earlier) {
      return token.kind == Kind::Compare && earlier->kind == token.kind &&
             are_alike(earlier->feature, token.feature);
    };
    const double choice = std::log1p(std::ranges::count_if(ties_, like));
    if (std::ranges::count(ties_, token.tie, &Token::tie) > 0) return choice;
    ties_.push_back(&token);
    return choice + fresh + steepness_length(token, tuning_.sharpness);
  }

  // An adaptor grammar: a feature is one that was used before, or is made from parts. A compound
  // may also be an earlier one with one column changed.
  double probability(const Feature* feature) const {
    double spelt = std::exp(-feature->own_length);
    for (const Feature* argument : feature->arguments) spelt *= probability(argument);
    double again = 0;
    double analogous = 0;
    double compounds = 0;
    for (const Feature* earlier : uses_) {
      again += earlier == feature ? 1 : 0;
      if (earlier->nodes < 3) continue;
      compounds += 1;
      if (const Feature* column = earlier == feature ? nullptr : substitute(feature, earlier))
        analogous += 4 * std::exp(-column->own_length) / static_cast<double>(earlier->nodes + 1);
    }
    return (again + tuning_.analogy * analogous + tuning_.novelty * spelt) /
           (static_cast<double>(uses_.size()) + tuning_.analogy * compounds + tuning_.novelty);
  }

  void remember(const Feature* feature) {
    const bool fresh = std::ranges::count(uses_, feature) == 0;
    uses_.push_back(feature);
    for (const Feature* argument : fresh ? feature->arguments : Features()) remember(argument);
  }

  bool has_new_column(const Feature* feature) const {
    if (feature->arguments.empty()) return std::ranges::count(uses_, feature) == 0;
    return std::ranges::any_of(feature->arguments,
                               [&](const Feature* f) { return has_new_column(f); });
  }

  double feature(const Feature* feature) {
    double nats = -std::log(probability(feature));
    const bool reads_more = has_new_column(feature);
    if (std::ranges::count(uses_, feature) == 0) {
      nats += surcharge(*feature, modes_, tuning_);
      // Each level is a word to read.
      if (feature->set_length > 0)
        nats += per_word_ * static_cast<double>(feature->levels.size() - 1);
    }
    const size_t before = uses_.size();
    remember(feature);
    return nats + per_word_ * static_cast<double>(uses_.size() - before) +
           (reads_more ? tuning_.significance : 0);
  }

  double per_number_;
  double per_word_;
  double per_factor_;
  bool modes_;
  const Tuning& tuning_;
  std::vector<std::pair<const Clause*, size_t>> rules_;
  std::vector<const Token*> ties_;
  Features uses_;
  double tests_ = 0;
  bool has_rate_ = false;
};

}  // namespace

double surcharge(const Feature& feature, bool modes, const Tuning& tuning) {
  return modes ? (tuning.evidence - 1) * (feature.odd_length + feature.set_length) : 0;
}

double sharpness_length(double spread, double width) { return std::log1p(spread / width); }
double sharpness_slope(double spread, double width) { return -spread / (spread + width); }

double steepness_length(const Token& token, double sharpness) {
  if (token.step) return token.location * token.location / 2;
  if (token.kind == Kind::Factor) return std::hypot(1, token.location) - 1;
  if (token.kind != Kind::Compare) return 0;
  // A threshold of 0 has no digits, but its width must still stay above 0.
  return (token.balanced ? sharpness / 4 : sharpness) *
         sharpness_length(token.feature->scale.spread, token.width);
}

Slope steepness_slope(const Token& token, double sharpness) {
  if (token.step) return {token.location};
  if (token.kind == Kind::Factor) return {token.location / std::hypot(1, token.location)};
  if (token.kind != Kind::Compare) return {};
  return {0, (token.balanced ? sharpness / 4 : sharpness) *
                 sharpness_slope(token.feature->scale.spread, token.width)};
}

double description_length(const Outline& outline, const std::vector<Clause>& sites, double switches,
                          bool modes, const Tuning& tuning) {
  const Model& model = outline.model();
  Code code(switches, static_cast<double>(model.actions.size()), modes, tuning);
  const std::vector<bool> repeated = outline.repeats(sites);
  std::vector<Written> written;
  double nats = 0;
  for (size_t site = 0; site < sites.size(); ++site) {
    const Clause& condition = sites[site];
    const std::vector<size_t>& rules = outline.rules_of(site);
    if (is_constant(condition, false) || rules.empty() || repeated[rules[0]]) continue;
    const Rule& rule = model.rules[rules[0]];
    const Written own(&rule, &condition);
    const bool misleads =
        contradicts_itself(condition) ||
        std::ranges::any_of(written, [&](const Written& earlier) { return clash(earlier, own); });
    written.push_back(own);
    // Saying which sites have a rule is dear while few have, and never free.
    nats += code.rule(condition, rule.to) + (misleads ? 6 * tuning.significance : 0) +
            std::log(static_cast<double>(sites.size()) / static_cast<double>(written.size()));
  }
  // A `*` says more than one rule does, and needs a line for each switch that it must leave out.
  struct Target {
    bool starred = false;
    double unseen = 0;
  };
  std::vector<Target> targets(model.actions.size());
  for (size_t site = 0; site < sites.size(); ++site) {
    if (outline.rules_of(site).empty()) continue;
    const size_t rule = outline.rules_of(site)[0];
    Target& target = targets[model.rules[rule].to];
    target.starred = target.starred || repeated[rule];
    target.unseen += is_constant(sites[site], false) ? 1 : 0;
  }
  for (const Target& target : targets) {
    if (target.starred) nats += ln2 + target.unseen * std::log(static_cast<double>(sites.size()));
  }
  return nats + code.reading(model.actions.size());
}

}  // namespace pilot
