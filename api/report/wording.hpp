// A policy and its explanation in plain words, for the terminal and for the report.
#pragma once

#include <string>
#include <vector>

#include "synth/analysis/explanation.hpp"

namespace pilot {

struct CrossValidation;
struct Recurrence;

// To four digits, or to as many as tell it from its neighbours at a distance of `resolution`.
std::string number_text(double value, double resolution = infinity);
// Such as "12,480", or "0.3" for an expected count below 10.
std::string count_text(double count);
// Such as "1 frame" or "1,200 frames".
std::string counted(double count, std::string_view noun);
std::string percent_text(double share);
std::string with_unit(const std::string& number, const std::string& unit);

// An end of a line: an action's name, or "*".
std::string end_name(const Model& policy, std::optional<size_t> action);
size_t line_number(const Model& policy, const Line& line);
// Such as "A -> B (line 7)" or "* -> B (line 8)".
std::string rule_name(const Model& policy, const Line& line);
// "In A, switch to B when speed is above about 12 m/s."
std::string sentence(const Model& policy, const Line& line);
// Those of a line's rules that fired in the data, the busiest first.
std::vector<size_t> fired_rules(const Explanation& seen, const Line& line);
// How often it fired, and what it adds.
std::string use_text(const Model& policy, const Explanation& seen, const RuleUse& use);
// "threshold on speed"
std::string estimate_name(const Estimate& estimate);
// "12 m/s (95 % interval 11.8 to 12.3)"
std::string estimate_text(const Estimate& estimate);
// What the counts rest on.
std::string basis_text(const Model& policy, const Explanation& seen);
// What the intervals count as independent; empty if there are none.
std::string sample_text(const Explanation& seen);
// "from 1.9 to 2.3 s": a comparison's number in the folds that found it; empty if it has none.
std::string range_text(const Recurrence& recurrence);
// That, and how many folds have it in another form, each after a semicolon.
std::string recurrence_details(const Recurrence& recurrence);
// Whether the rules carry over to other groups, and how many of their comparisons to believe.
std::string folds_verdict(const CrossValidation& result);
// Unreachable actions, rules that never fire, and the like.
std::vector<std::string> findings(const Model& policy, const Explanation& seen);

}  // namespace pilot
