// A sketch's rules with their holes, and one way of filling them.
#pragma once

#include <vector>

#include "lang/ir/model.hpp"
#include "synth/features/pool.hpp"
#include "synth/objective/condition.hpp"

namespace pilot {

struct Draft {
  std::vector<Clause> sites;          // as Model::sites
  std::vector<size_t> order;          // Model::rules, in the order that they are tried
  double log_likelihood = -infinity;  // up to a constant
  double score = -infinity;           // less the price
};

// A rule's condition with its holes filled, and for each token where it came from.
struct Assembled {
  struct Origin {
    size_t site = SIZE_MAX;  // none for what the sketch wrote, and for connectives
    size_t place = 0;
    bool negated = false;
    Truth given;
  };
  Clause condition;
  std::vector<Origin> origins;
};

class Outline {
 public:
  Outline(const Model& model, FeaturePool& pool);

  const Model& model() const { return model_; }
  Assembled assemble(size_t rule, const std::vector<Clause>& sites) const;

  // The rules that a site stands in.
  const std::vector<size_t>& rules_of(size_t site) const { return rules_of_[site]; }
  // The rules out of one action that one `*` line made, for each such set of two or more.
  const std::vector<std::vector<size_t>>& reorderable() const { return reorderable_; }
  // Whether the sketch lets the site hold this.
  bool allows(size_t site, const Clause& condition) const;
  bool allows(size_t site, const Feature* feature) const {
    return feature->declared_at < horizons_[site];
  }
  // The comparisons in the whole policy, written and found.
  size_t size_of(const std::vector<Clause>& sites) const;

 private:
  void index(const Skeleton& skeleton, size_t rule, FeaturePool& pool);
  Assembled assemble(const Skeleton& skeleton, const std::vector<Clause>& sites) const;

  const Model& model_;
  std::map<NodeId, const Feature*> given_;
  std::vector<std::vector<size_t>> rules_of_;
  std::vector<std::vector<size_t>> reorderable_;
  std::vector<size_t> horizons_;
};

}  // namespace pilot
