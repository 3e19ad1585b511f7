// The features that a search starts from, and those one step from a given one.
#pragma once

#include "synth/features/pool.hpp"

namespace pilot {

// The base sketches: the given features and the unit-correct functions of them, cheapest first.
// With `deep`, also functions of those, as many as fit under `most`. No two say the same.
std::vector<const Feature*> base_sketches(FeaturePool& pool, bool deep, size_t most);

// The base sketches with at most one function, as text, by the units alone.
std::vector<std::string> list_base_sketches(const Program& sketch);

// Each function applied to `feature`, with `partners` as its other arguments.
std::vector<const Feature*> applications(FeaturePool& pool, const Feature* feature,
                                         std::span<const Feature* const> partners, bool over_time);

}  // namespace pilot
