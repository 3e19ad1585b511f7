// Labels come in two kinds. A controller's are switches that the inputs caused on their very frame.
// A person's are modes, which the sensors show only afterwards, all through the run.
#pragma once

#include "synth/search/learner.hpp"

namespace pilot {

// Granger's test. A mode shows in the inputs that come after it, in their level or in how much they
// move. Where no label does so, the inputs can only be causes.
bool labels_foretell_inputs(FeaturePool& pool, size_t actions, const Tuning& tuning);

// The learner's candidate was found by reading the labels as switches, and `rival` by reading them
// as modes, with that scorer. Whether modes lead in kappa by enough to matter, and by more than
// luck. `first_score` is that of the candidate before any search.
bool prefers_modes(Learner& learner, const Candidate& rival, double first_score, Scorer& modes,
                   const Effort& effort);

}  // namespace pilot
