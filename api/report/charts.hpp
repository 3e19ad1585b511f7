// Figures of how well a policy fits.
#pragma once

#include "api/report/drawing.hpp"
#include "runtime/metrics/residuals.hpp"
#include "synth/analysis/folds.hpp"
#include "synth/analysis/front.hpp"

namespace pilot {

// It needs a member with a finite log-likelihood.
Figure front_chart(const std::vector<FrontMember>& members);

// The policy's gain in log-likelihood over a baseline, for each of the same groups.
Figure group_chart(std::string name, std::span<const GroupFit> policy,
                   std::span<const GroupFit> baseline);

// In which folds each of these comparisons was found again.
Figure stability_chart(const Model& policy, std::span<const Recurrence> recurrences, size_t folds);

// Each fold's held-out figure for the policy and each baseline, and that of all folds.
Figure held_out_chart(const CrossValidation& result);

// The action must have a recorded visit.
Figure duration_chart(const Model& policy, const Durations& durations, size_t action);

// Of one output, which is the `place`th that is observed: a line for each of the commonest actions.
Figure residual_chart(const Model& policy, std::vector<Residuals> by_action, size_t place);

}  // namespace pilot
