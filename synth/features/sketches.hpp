// The features that a search starts from, and those one step from a given one.
#pragma once

#include "synth/features/pool.hpp"

namespace pilot {

// The base sketches: the given features, then up to `most` unit-correct functions of them, with the
// shortest description first. Functions of those fill the list up to `deepen_to`.
Features base_sketches(FeaturePool& pool, size_t most, size_t deepen_to);

// The base sketches with one function as text, by the units alone.
std::vector<std::string> list_base_sketches(const Program& sketch);

// Up to `most` ways to apply a function to the feature or to a part of it, or to put another
// application in the place of one.
Features with_function_applied(FeaturePool& pool, const Feature* feature, size_t most);

// Each way to put an argument in the place of a function.
Features with_function_removed(FeaturePool& pool, const Feature* feature);

}  // namespace pilot
