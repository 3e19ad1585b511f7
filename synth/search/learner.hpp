// A sketch on its way to being a policy: the numbers and conditions found so far.
#pragma once

#include <memory>

#include "lang/check/lowering.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/objective/labels.hpp"
#include "synth/search/search.hpp"
#include "synth/search/spell.hpp"

namespace pilot {

class Learner {
 public:
  // Makes the first fit of the sketch's numbers.
  Learner(const Program& sketch, const Table& table, const Settings& settings,
          KernelCache& kernels);

  const Model& sketch() const { return lowering_->model; }
  FeaturePool& pool() { return *pool_; }
  size_t size() const { return outline_->size_of(candidate.sites); }
  // Whether the sketch has numbers to fit besides what its `??` come to hold.
  bool has_numbers() const { return sketch().parameters.size() > sketch().sites.size(); }
  // Whoever writes `dwell` asks just when the switches come, so labels are then taken as they are.
  bool names_dwell() const { return names_dwell_; }

  // Scores candidates by a reading of the labels, at the sketch's present numbers.
  std::unique_ptr<Scorer> scorer(Reading how, const Tuning& tuning);
  // Fits the candidate with the share of wrong labels that serves it best, and counts its switches.
  void calibrate();
  Figures figures(const Candidate& of);

  // Fits the sketch's numbers to the candidate, and works out the ages that it implies.
  void refit();
  // Fits all numbers for the last time, and gives them short spellings. Gives remarks on the fit.
  std::vector<std::string> finish();

  // `open` gives a sketch that goes on from here, in place of a policy.
  std::string text(Candidate of, bool open) const;
  size_t fitted_numbers(bool with_rules) const;

  Candidate candidate;
  Reading reading;

 private:
  Clause first_condition(size_t site, const LabelCounts& labels);
  double hidden_share() const;
  MedianAges ages(const Model& model) const;
  std::optional<Table> affordable_part(const Model& model, size_t frames) const;
  void settle_ages(const Table& table);
  void polish();

  const Table& table_;
  const Settings& settings_;
  KernelCache& kernels_;
  std::unique_ptr<Lowering> lowering_;
  std::vector<double> values_;  // of the sketch's parameters
  std::optional<double> every_;
  Style style_;
  std::unique_ptr<FeaturePool> pool_;
  std::unique_ptr<Outline> outline_;
  double switches_ = 0;
  bool names_dwell_ = false;
  bool rounded_ = false;
};

}  // namespace pilot
