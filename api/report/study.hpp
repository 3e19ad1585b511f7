// All that the report works out about a policy on some data.
#pragma once

#include "api/report/image.hpp"
#include "runtime/metrics/horizon.hpp"
#include "runtime/metrics/residuals.hpp"
#include "synth/analysis/curve.hpp"
#include "synth/analysis/folds.hpp"
#include "synth/analysis/front.hpp"

namespace pilot {

// What a report may rest on besides its data. Each may be null.
struct Sources {
  const Table* training = nullptr;  // what the baselines are fitted on, if not on the data
  const Table* held_out = nullptr;  // scored as well
  const CrossValidation* folds = nullptr;
  const Backdrop* backdrop = nullptr;
};

struct Study {
  // All three must outlive it.
  Study(const Model& model, const Table& data, const Sources& more);

  const Figures& figures() const { return fits[0].training.figures; }

  const Model& policy;
  const Table& table;
  Sources sources;

  Explanation seen;
  std::optional<Quantities> quantities;
  std::vector<size_t> listed;              // the busiest of Explanation::rules, in their own order
  std::vector<std::vector<Curve>> curves;  // as Explanation::rules
  size_t curves_left_out = 0;

  std::vector<Assessed> fits;  // the policy, then any baselines
  std::vector<FrontMember> front;
  size_t group_count = 0;
  std::array<std::vector<GroupFit>, 2> groups;  // the first few: the policy, and constant rates
  std::vector<Switches> switches;

  std::vector<Residuals> residuals;
  std::optional<std::string> no_rollouts;  // why there can be none
  std::optional<Durations> durations;
  std::optional<HorizonFigures> horizons;
  size_t horizon_frames = 0;  // those of the episodes that they rest on
};

}  // namespace pilot
