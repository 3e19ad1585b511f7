#include "synth/score/price.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pilot {
namespace {

using std::numbers::ln2;

// A Pitman-Yor process: the readiness to say something new, and how much each novelty adds to it.
constexpr double novelty = 3;
constexpr double discount = 0.5;
constexpr double sharpness = 0.6;  // nats for each factor of e that a threshold is sharper

// The one given feature in `feature` that stands where `model` has another; null if they differ in
// anything else.
const Feature* substitute(const Feature* feature, const Feature* model) {
  if (feature->function != model->function || &feature->type() != &model->type()) return nullptr;
  if (feature->function == nullptr) return feature;
  const Feature* found = nullptr;
  for (size_t i = 0; i < feature->arguments.size(); ++i) {
    if (feature->arguments[i] == model->arguments[i]) continue;
    if (found != nullptr) return nullptr;
    found = substitute(feature->arguments[i], model->arguments[i]);
    if (found == nullptr) return nullptr;
  }
  return found;
}

}  // namespace

double sharpness_price(double spread, double width) {
  return sharpness * std::log1p(spread / width);
}
double sharpness_slope(double spread, double width) {
  return -sharpness * spread / (spread + width);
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
  const auto alike =
      static_cast<double>(std::ranges::count(comparisons_, token.feature, &Token::feature));
  if (std::ranges::any_of(comparisons_, [&](const Token& other) { return token.tied_to(other); })) {
    return choice + std::log(alike + 1) + 0.5 * per_number_;
  }
  comparisons_.push_back(token);
  return choice + (alike > 0 ? ln2 : 0) + (token.is_balance() ? per_number_ - 1 : 2 * per_number_) +
         sharpness_price(token.feature->spread, token.width);
}

double Codebook::charge(const Clause& condition) {
  double nats = 0;
  for (const Token& token : condition) nats += charge(token);
  return nats;
}

std::vector<const Feature*> Codebook::features() const {
  std::vector<const Feature*> all(uses_.size());
  std::ranges::transform(uses_, all.begin(), [](const auto& use) { return use.first; });
  return all;
}

}  // namespace pilot
