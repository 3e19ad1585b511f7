// Cross-validation: the whole search again, with each share of the groups held out in turn.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/metrics/clusters.hpp"
#include "synth/analysis/assessment.hpp"
#include "synth/analysis/stability.hpp"
#include "synth/synthesize.hpp"

namespace pilot {

struct Fold {
  std::vector<std::string> held_out;  // the groups' names
  Model policy;
  std::vector<Assessed> assessed;               // the policy, and then its baselines
  std::vector<std::vector<GroupFit>> by_group;  // likewise, on the groups held out
};

// Over all groups, each scored while it was held out.
struct PooledFit {
  std::string name;
  Pooled log_likelihood;  // the total
  Pooled policy_gain;     // the policy's total less this one
  std::optional<Pooled> accuracy;
  std::optional<Pooled> overall_kappa;
};

struct CrossValidation {
  std::vector<Fold> folds;
  std::vector<PooledFit> pooled;  // as Fold::assessed
  std::vector<Recurrence> recurrences;
};

// Throws UserError if the table has too few groups.
void check_folds(const Table& table, size_t count);

// `policy` is the one learned from the whole table. None if a search was interrupted.
std::optional<CrossValidation> cross_validate(const Model& sketch, const Model& policy,
                                              const Table& table, size_t count, Settings settings);

}  // namespace pilot
