// Fits the numbers of some conditions, whatever likelihood they enter.
#pragma once

#include "synth/fit/minimize.hpp"
#include "synth/objective/shapes.hpp"

namespace pilot {

using Slopes = std::vector<std::vector<Slope>>;  // by condition and token

// Maximizes the likelihood less `sharpness` times the length of the widths, and gives the
// likelihood. That takes the conditions as they stand, and adds to the slopes.
double fit_ties(std::span<Clause* const> conditions, const TieTest& is_free,
                const std::function<double(Slopes&)>& likelihood, double sharpness,
                const Effort& effort);

}  // namespace pilot
