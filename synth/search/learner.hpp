// A sketch on its way to being a policy: the numbers and conditions found so far.
#pragma once

#include <memory>

#include "lang/check/lowering.hpp"
#include "synth/search/search.hpp"

namespace pilot {

class Learner {
 public:
  // Makes the first fit, on `part`, which is the table or a share of it.
  Learner(const Program& sketch, const Table& part, const Settings& settings, KernelCache& kernels);

  const Model& sketch() const { return lowering_->model; }
  FeaturePool& pool() { return *pool_; }
  size_t size() const { return outline_->size_of(draft.sites); }
  // Whether the sketch has numbers to fit besides what its `??` come to hold.
  bool has_numbers() const { return sketch().parameters.size() > sketch().sites.size(); }

  // Scores drafts on a table, at the sketch's present numbers.
  std::unique_ptr<Scorer> scorer(const Table& table) const;

  // Sets from the present draft how much its free run counts; see free_run_weight().
  void weigh_free_run(const Table& table);

  // Fits all the numbers together, in double precision.
  void refit(const Table& table, size_t evaluations);
  // The same for the last time, with short spellings. Gives remarks on the fit.
  std::vector<std::string> finish(const Table& table);
  // Short spellings without a look at the data.
  void round_roughly();

  // `open` gives a sketch that goes on from here, in place of a policy.
  std::string text(bool open, std::optional<double> every) const;
  size_t fitted_numbers(bool with_rules) const;

  Draft draft;
  std::vector<double> values;  // of the sketch's parameters

 private:
  Clause first_condition(size_t site);

  const Settings& settings_;
  KernelCache& kernels_;
  std::unique_ptr<Lowering> lowering_;
  std::unique_ptr<FeaturePool> pool_;
  std::unique_ptr<Outline> outline_;
  double free_run_weight_ = 1;
};

}  // namespace pilot
