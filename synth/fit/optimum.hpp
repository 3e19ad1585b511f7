// From EM's nearest optimum to the best one. In a poor optimum some action covers two things, while
// two others share one or one is unused; so the search splits the first, and merges the others.
#pragma once

#include "synth/fit/baum_welch.hpp"
#include "synth/fit/splits.hpp"

namespace pilot {

// A few rounds of EM from the labels or, with none, from these numbers. With `thorough` it also
// starts from the output's levels and from actions that are grown one split at a time, and splits
// and merges. The result is never below the first start.
Hmm fit_hmm(const BaumWelch& em, std::vector<double> values, bool thorough);

// The ways to split each action, by how much its laws misfit.
std::vector<Halves> worst_first(const Laws& laws, const Hmm& hmm);

// Whether some action's frames show that its laws cover two things.
bool misfits(const Laws& laws, const Hmm& hmm);

// One action's frames given to another.
struct Merge {
  size_t from = 0;
  size_t into = 0;
  double loss = 0;  // with no law fitted again
};

// For each action whose laws have holes, its cheapest merge; the cheapest first.
std::vector<Merge> merges_of(const Laws& laws, const Hmm& hmm);
ByAction merged(ByAction weights, const Merge& merge);

}  // namespace pilot
