// The grammar of features. Makes each once, checks its units and gives it a description length.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "synth/features/values.hpp"
#include "synth/tuning.hpp"

namespace pilot {

class Lowering;
struct Value;

// Safe to share between threads. Nothing about a feature depends on when it was made.
class FeaturePool {
 public:
  // Measures on `table`, or not at all if that is empty. Holes have the given values.
  FeaturePool(Lowering& lowering, const Table& table, std::vector<double> parameters,
              const Tuning& tuning = {}, MedianAges ages = {});

  FeatureValues& values() { return values_; }
  // The sketch's features that ever change, and a test for each that is sometimes missing.
  const Features& given() const { return given_; }
  const std::vector<Category>& categories() const { return categories_; }
  const std::deque<Function>& functions() const { return functions_; }
  // One that takes no window; null unless the sketch allows it.
  const Function* function(std::string_view name) const;

  // Null if the units forbid it, it repeats itself, or it is too large.
  const Feature* apply(const Function& function, Features arguments);
  // The test for these levels of one of the categories.
  const Feature* among(const Category& category, const LevelSet& levels);
  // Any expression in the program's scope, taken apart as far as the sketch's functions allow.
  const Feature* adopt(const Expr& expr);
  // A condition that is already lowered. It has no text.
  const Feature* adopt(Truth truth);

  // Fills in Feature::scale, in round numbers.
  const Summary& measure(const Feature& feature);

 private:
  using Signature = std::pair<const Function*, std::vector<const FeatureType*>>;

  void add_given_features();
  std::pair<const Category*, LevelSet> levels_in(const Expr& test) const;
  void add_function(const std::string& name, double length);
  double share_allowed(const Function& function);
  const FeatureType* type_of(const Unit& unit, bool flag);
  Unit usual_unit(const Unit& unit) const;
  const Recipe* add_recipe(const Value& value, bool applied);
  const Recipe* recipe_for(const Signature& signature);
  Feature* add_given(const Value& value, const Expr& expr);
  const Feature* make(const Function& function, Features arguments);
  const Feature* chain(const Function& function, const Features& arguments);
  bool is_mostly_below(const Feature& a, const Feature& b);
  bool has_odd_arguments(const Function& function, const Features& arguments);

  Lowering& lowering_;
  Tuning tuning_;
  FeatureValues values_;
  Sample probe_;
  Features given_;
  std::vector<Category> categories_;
  const Recipe* any_flag_ = nullptr;
  std::deque<Function> functions_;

  std::mutex mutex_;
  std::deque<FeatureType> types_;
  std::deque<Recipe> recipes_;
  std::map<Signature, const Recipe*> recipe_index_;
  std::deque<Feature> features_;
  std::unordered_multimap<uint64_t, const Feature*> index_;
  std::map<NodeId, Feature*> given_index_;
  std::map<std::pair<const Category*, LevelSet>, const Feature*> sets_;
};

}  // namespace pilot
