// Between a draft and the language: reading what `??(cond)` starts from, making a model of a draft
// for a fit in double precision, and spelling its conditions.
#pragma once

#include "lang/edit/fill.hpp"
#include "synth/objective/draft.hpp"

namespace pilot {

Clause read_condition(Lowering& lowering, FeaturePool& pool, const Expr& expr);

// The sketch with the draft's conditions in its rules. Their numbers are further parameters.
class Realized {
 public:
  Realized(Lowering& lowering, const Outline& outline, const Draft& draft,
           std::vector<double> sketch_values);

  // Takes fitted values back.
  void update(Draft& draft, std::span<const double> fitted) const;

  Model model;
  std::vector<double> values;

 private:
  size_t add_parameter(Parameter::Role role, double value, std::optional<NodeId> anchor = {});

  std::map<std::pair<size_t, size_t>, size_t> parameter_at_;  // by site and place
};

// `open` wraps each condition in `??( )`, so that a later search starts from it.
void answer_sites(const Outline& outline, const Draft& draft, bool open, Answers& answers);

}  // namespace pilot
