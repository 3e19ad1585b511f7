// How well a policy explains some demonstrations.
#pragma once

#include "api/jobs/job.hpp"
#include "synth/analysis/assessment.hpp"

namespace pilot::jobs {

struct EvalOptions {
  std::string label;
  bool breakdown = true;  // by group and by switch
};

struct Evaluation {
  Model policy;
  Fit whole;
  Breakdown parts;
};

Evaluation evaluate(const Model& policy, const Recordings& data, const EvalOptions& options,
                    const Warn& warn);

Json to_json(const Evaluation& evaluation);
std::string to_text(const Evaluation& evaluation);

}  // namespace pilot::jobs
