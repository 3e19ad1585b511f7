// The report's drawings, as inline SVG.
#pragma once

#include "api/report/html.hpp"
#include "synth/analysis/curve.hpp"
#include "synth/analysis/front.hpp"

namespace pilot {

// The actions in a ring, with arrows for these of Explanation::rules. A `* -> B` is one arrow from
// outside the ring, and any other `*` has an arrow for each pair that fired.
Html state_diagram(const Model& policy, const Explanation& seen, std::span<const size_t> rules);

// `whole_rule` adds the rule's mean probability, for a rule that has more to it than the curve.
Html curve_chart(const Curve& curve, const std::string& colour, bool whole_rule);

// It needs a member with a finite log-likelihood.
Html front_chart(const std::vector<FrontMember>& members);

}  // namespace pilot
