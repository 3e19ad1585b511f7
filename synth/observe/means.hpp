// The means that a law may have: a constant or the previous value, and a few terms, each a pull
// toward a target or a line in a feature or its change. They are chosen by weighted least squares.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "lang/check/lowering.hpp"
#include "runtime/data/table.hpp"
#include "synth/tuning.hpp"

namespace pilot {

struct Mean {
  std::string text;   // each hole starts where least squares puts it
  double length = 0;  // of its choices, without its numbers
  bool reads_past = false;
  Series residuals;
};

// `?(value) [unit]`
std::string hole(double value, const Unit& unit = {});

class Means {
 public:
  // The means are chosen on `part`, and stay finite on `whole`. Their `let`s take no name that is
  // `taken`, and are added to it.
  Means(Lowering& lowering, size_t output, const Table& whole, const Table& part,
        const Tuning& tuning, std::set<std::string>& taken);

  const Series& values() const { return values_; }
  // The previous value; in a gap, about the last one seen; and before the first, a constant.
  const std::string& last() const { return last_name_; }
  const Series& last_values() const { return last_; }
  // The condition that none has been seen.
  const std::string& unseen() const { return unseen_name_; }
  // The spread, but a wider one there. That is fitted if the weights hold enough such frames.
  std::string unless_unseen(const std::string& spread, const Series& weights) const;
  // A spread that grows with the recent steps, and is about `usual` on the weighed frames.
  std::string swinging(double usual, const Series& weights) const;
  // By frame: where that spread starts, as a multiple of the usual one.
  Series swings(const Series& weights) const;
  // Names and their texts. Each may read those before it.
  const std::vector<std::pair<std::string, std::string>>& lets() const { return lets_; }

  // Terms are added to a constant, or to the previous value, while they gain more than their
  // length.
  Mean best(const Series& weights, bool on_past) const;
  // The first of those as a rate, `exp(? + ? * x)`; empty if it has no term.
  Mean rate(const Series& weights) const;

 private:
  struct Regressor {
    enum class Kind { Constant, Target, RunningMean, Change, Number, Flag };
    Kind kind = Kind::Constant;
    std::string text;
    Series values;  // less `centre`
    double centre = 0;
    double length = 0;
    Unit unit;  // of its coefficient
  };
  struct Regression;

  void add_past(Lowering& lowering, size_t output, const Table& part, std::set<std::string>& taken);
  void add_feature(Lowering& lowering, const Expr& feature, const Table& whole, const Table& part);
  double mean_swing(const Series& weights) const;
  Regression regress(const Series& weights, bool on_past) const;
  Mean spelt(const Regression& regression, bool on_past, std::optional<double> rate = {}) const;

  const Tuning& tuning_;
  Unit unit_;
  Series values_;
  double centre_ = 0;
  std::string last_name_;
  std::string unseen_name_;
  std::string swing_name_;
  Series last_;
  Series swing_;
  std::vector<bool> unseen_;
  double unseen_spread_ = 0;
  std::vector<std::pair<std::string, std::string>> lets_;
  std::vector<Regressor> regressors_;
};

}  // namespace pilot
