// A rule's chance of firing against one of its quantities.
#pragma once

#include "api/report/drawing.hpp"
#include "synth/analysis/curve.hpp"

namespace pilot {

// `place` counts the rule's charts from 1.
Figure rule_chart(const Model& policy, const Line& line, const Curve& curve, size_t place);

}  // namespace pilot
