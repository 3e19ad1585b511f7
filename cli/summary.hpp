// What `pilot synth` says when it is done.
#pragma once

#include "cli/command.hpp"
#include "synth/analysis/assessment.hpp"
#include "synth/analysis/folds.hpp"
#include "synth/analysis/front.hpp"
#include "synth/synthesize.hpp"

namespace pilot::cli {

struct Summary {
  Synthesis synthesis;
  Assessed policy;
  std::vector<Assessed> baselines;  // empty if time ran out, as is the front
  std::vector<FrontMember> front;
  Breakdown breakdown;  // of the training data
  std::optional<CrossValidation> folds;
  const Model* sketch = nullptr;
  const Model* repaired = nullptr;  // the policy that the sketch was made from
  bool signalled = false;
};

// Warnings go to standard error, and the rest to standard output.
void show(const Summary& summary, bool json);

}  // namespace pilot::cli
