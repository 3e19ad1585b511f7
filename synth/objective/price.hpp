// Description length, in nats: what a policy must gain in log-likelihood to earn its size.
#pragma once

#include <span>
#include <utility>
#include <vector>

#include "synth/objective/condition.hpp"

namespace pilot {

// The price of a width: a sharp threshold takes more digits to place. It is also the prior that
// keeps the width above 0 when the data can be split perfectly.
double sharpness_price(double spread, double width);
// Its derivative by the logarithm of the width.
double sharpness_slope(double spread, double width);

// A code that learns: whatever a policy has said once, a feature or a whole comparison, is cheap
// to say again.
class Codebook {
 public:
  // `per_number` is the price of fitting one number, and `doubt` that of the first test of all.
  Codebook(double per_number, double doubt) : per_number_(per_number), doubt_(doubt) {}

  // The price of a condition, which is then remembered.
  double charge(const Clause& condition);
  // Remembers a feature, to try it out as if some rule had paid for it.
  double charge(const Feature* feature);

  double price(const Feature* feature) const;
  double price(const Clause& condition) const { return Codebook(*this).charge(condition); }

  const std::vector<Token>& comparisons() const { return comparisons_; }
  // Parts of features too.
  std::vector<const Feature*> features() const;

 private:
  double charge(const Token& token);
  double charge_kind(const Clause& condition);

  double per_number_;
  double doubt_;
  std::vector<std::pair<const Feature*, double>> uses_;
  double total_uses_ = 0;
  double tested_ = 0;  // rules
  double untested_ = 0;

  std::vector<Token> comparisons_;
};

}  // namespace pilot
