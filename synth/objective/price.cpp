#include "synth/objective/price.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pilot {
namespace {

using std::numbers::ln2;

// A Pitman-Yor process: the readiness to say something new, and how much each novelty adds to it.
constexpr double novelty = 6;
constexpr double discount = 0.5;
// Nats for each factor of e by which a width is less than a tenth of its feature's spread.
constexpr double sharpness = 0.6;
constexpr double blur = 10;
// The prior count of each kind of rule, with a test and without.
constexpr double open_mind = 0.1;

}  // namespace

double sharpness_price(double spread, double width) {
  return sharpness * std::log1p(spread / (blur * width));
}
double sharpness_slope(double spread, double width) {
  return -sharpness * spread / (spread + blur * width);
}

double Codebook::price(const Feature* feature) const {
  double spelt = feature->own_price;
  for (const Feature* argument : feature->arguments) spelt += price(argument);
  const double fresh = novelty + discount * static_cast<double>(uses_.size());
  double again = 0;
  for (const auto& [known, count] : uses_) {
    if (known == feature) {
      again += count - discount;
    } else if (known->nodes == feature->nodes && feature->nodes > 3) {
      // What is said of one thing is readily said of another like it.
      const Feature* other = substitute(feature, known);
      if (other != nullptr) again += 0.5 * count * std::exp(-other->own_price);
    }
  }
  return std::log((total_uses_ + novelty) / (again + fresh * std::exp(-spelt)));
}

double Codebook::charge(const Feature* feature) {
  const double nats = price(feature);
  const auto remember = [this](const auto& self, const Feature* part) -> void {
    total_uses_ += 1;
    const auto used = std::ranges::find(uses_, part, [](const auto& use) { return use.first; });
    if (used != uses_.end()) {
      used->second += 1;
      return;
    }
    uses_.emplace_back(part, 1);
    for (const Feature* argument : part->arguments) self(self, argument);
  };
  remember(remember, feature);
  return nats;
}

double Codebook::charge(const Token& token) {
  switch (token.kind) {
    case Token::Kind::False: return 0;
    case Token::Kind::True: return 2;
    case Token::Kind::And:
    case Token::Kind::Or: return 1.5;
    case Token::Kind::Chance: return 1.5 + per_number_;
    case Token::Kind::Flag: return 1 + ln2 + per_number_ + charge(token.feature);
    case Token::Kind::Compare: break;
  }
  const double choice = 1 + ln2 + (token.when_missing ? 1 : 0) + charge(token.feature);
  double same = 0;
  double alike = 0;
  bool tied = false;
  bool repeated = false;
  for (const Token& other : comparisons_) {
    same += other.feature == token.feature ? 1 : 0;
    alike += are_alike(other.feature, token.feature) ? 1 : 0;
    tied = tied || token.tied_to(other);
    repeated = repeated || (token.tied_to(other) && other.feature == token.feature);
  }
  if (repeated) return choice + std::log(same + 1) + 0.5 * per_number_;
  comparisons_.push_back(token);
  if (tied) return choice + std::log(alike + 1) + 0.5 * per_number_ + (same > 0 ? 1 : 0);
  return choice +
         (alike > 0                    ? ln2
          : token.feature->is_position ? lone_position
                                       : 0) +
         (token.is_balance() ? per_number_ - 1 : 2 * per_number_) +
         sharpness_price(token.feature->spread, token.width);
}

// A policy whose rules are mostly base rates is slow to take a test, and the reverse.
double Codebook::charge_kind(const Clause& condition) {
  if (is_constant(condition, false) || is_constant(condition, true)) return 0;
  const bool tested = size_of(condition) > 0;
  double& alike = tested ? tested_ : untested_;
  const double nats = std::log((tested_ + untested_ + 2 * open_mind) / (alike + open_mind));
  alike += 1;
  return tested && alike == 1 ? nats + doubt_ : nats;
}

double Codebook::charge(const Clause& condition) {
  double nats = charge_kind(condition);

  for (const Token& token : condition) nats += charge(token);
  return nats;
}

std::vector<const Feature*> Codebook::features() const {
  std::vector<const Feature*> all(uses_.size());
  std::ranges::transform(uses_, all.begin(), [](const auto& use) { return use.first; });
  return all;
}

}  // namespace pilot
