// Makes features, each once: checks their units, measures them and puts a price on them.
#pragma once

#include <deque>
#include <map>
#include <mutex>

#include <span>
#include <unordered_map>

#include "synth/features/values.hpp"

namespace pilot {

class Lowering;
struct Value;

// Safe to share between threads. Nothing about a feature depends on when it was made.
class FeaturePool {
 public:
  // Measures on `table`, or not at all if that is empty. Holes have the given values.
  FeaturePool(Lowering& lowering, const Table& table, std::vector<double> parameters);

  // The sketch's features, and a test for each of them that is sometimes missing.
  const std::vector<const Feature*>& given() const { return given_; }
  const std::deque<Function>& functions() const { return functions_; }

  // Null if the units forbid it, it says nothing new, or it is too large.
  const Feature* apply(const Function& function, std::vector<const Feature*> arguments);
  // Any expression in the program's scope, taken apart as far as the sketch's functions allow.
  const Feature* adopt(const Expr& expr);
  // A condition that is already lowered. It has no text.
  const Feature* adopt(Truth truth);

 private:
  using Signature = std::pair<const Function*, std::vector<const FeatureType*>>;

  void add_function(const std::string& name, double price);
  double share_allowed(const Function& function);
  void find_positions();
  const FeatureType* type_of(const Unit& unit, bool flag);
  Unit usual_unit(const Unit& unit) const;
  const Recipe* add_recipe(const Value& value, bool applied);
  const Recipe* recipe_for(const Signature& signature);
  const Feature* add_given(const Value& value, const Expr& expr, double price);
  const Feature* make(const Function& function, std::vector<const Feature*> arguments);
  void measure(Feature& feature);
  double oddness(const Feature& feature) const;

  Lowering& lowering_;
  FeatureValues values_;
  std::vector<uint32_t> probe_;
  std::vector<const Feature*> given_;
  std::deque<Function> functions_;

  std::mutex mutex_;
  std::deque<FeatureType> types_;
  std::deque<Recipe> recipes_;
  std::map<Signature, const Recipe*> recipe_index_;
  std::deque<Feature> features_;
  std::unordered_multimap<uint64_t, const Feature*> index_;
  std::map<NodeId, const Feature*> given_index_;
};

}  // namespace pilot
