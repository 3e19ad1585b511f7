// A sketch's rules with their holes, and one way of filling them.
#pragma once

#include <algorithm>
#include <vector>

#include "lang/ir/model.hpp"
#include "synth/features/pool.hpp"
#include "synth/objective/condition.hpp"

namespace pilot {

struct Candidate {
  std::vector<Clause> sites;  // as Model::sites
  // The actions. The rules that one `*` line makes are tried in the order of their targets here.
  std::vector<size_t> priority;
  double fit = -infinity;
  double length = 0;  // of its description

  double score() const { return fit - length; }
  bool reads_dwell() const { return std::ranges::any_of(sites, pilot::reads_dwell); }
};

class Outline {
 public:
  Outline(const Model& model, FeaturePool& pool, size_t max_size = SIZE_MAX);

  const Model& model() const { return model_; }
  // A rule's condition with its holes filled.
  Clause assemble(size_t rule, const std::vector<Clause>& sites) const;
  // Whether the rule can fire, and is not only there to keep unseen switches possible.
  bool is_live(size_t rule, const std::vector<Clause>& sites) const;
  // The live rules and those in `also`, in the order that they are tried.
  std::vector<size_t> order(const Candidate& candidate, std::span<const size_t> also = {}) const;

  // The rules that a site stands in.
  const std::vector<size_t>& rules_of(size_t site) const { return places_[site].rules; }
  // Whether the sketch lets the site hold this.
  bool allows(size_t site, const Clause& condition) const;
  bool allows(size_t site, const Feature* feature) const {
    return feature->declared_at < places_[site].horizon;
  }
  // By rule: whether it needs no line, since a `*` line says the same for it and an earlier one.
  std::vector<bool> repeats(const std::vector<Clause>& sites) const;
  // The comparisons in the whole policy, written and found.
  size_t size_of(const std::vector<Clause>& sites) const;
  bool fits(const std::vector<Clause>& sites) const {
    return max_size_ == SIZE_MAX || size_of(sites) <= max_size_;
  }

 private:
  struct Place {
    std::vector<size_t> rules;
    size_t horizon = SIZE_MAX;  // it may use the statements before this one
    bool negated = false;
  };

  void index(const Skeleton& skeleton, size_t rule, bool negated, FeaturePool& pool);
  Clause assemble(const Skeleton& skeleton, const std::vector<Clause>& sites) const;

  const Model& model_;
  size_t max_size_;
  std::map<NodeId, const Feature*> given_;
  std::vector<std::vector<size_t>> alike_;  // the rules that a line with a hole makes for a target
  std::vector<Place> places_;               // by site
};

}  // namespace pilot
