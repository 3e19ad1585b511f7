// Description length, in nats: minus the logarithm of one prior over policies. Whatever a policy
// has said once is cheap to say again: a condition, a feature, or a comparison's numbers.
#pragma once

#include "synth/objective/candidate.hpp"
#include "synth/objective/shapes.hpp"

namespace pilot {

// Modes count a run many times over. An odd feature or a set of levels could learn the runs by
// heart, so that part of its length counts as often. This is what that adds.
double surcharge(const Feature& feature, bool modes, const Tuning& tuning);

// A sharp threshold takes more digits to place. This also keeps a width above 0 when the data can
// be split perfectly.
double sharpness_length(double spread, double width);
// Its derivative by the logarithm of the width.
double sharpness_slope(double spread, double width);

// The part of a predicate's length that its numbers decide: that of a sharp threshold, weighted by
// `sharpness`, or of a steep factor, which is better said as a threshold.
double steepness_length(const Token& token, double sharpness);
Slope steepness_slope(const Token& token, double sharpness);

// `switches` is how many the data holds, which sets how many digits a number needs.
double description_length(const Outline& outline, const std::vector<Clause>& sites, double switches,
                          bool modes, const Tuning& tuning);

}  // namespace pilot
