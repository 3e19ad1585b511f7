// Why a policy did what it did on one frame, as `pilot run` sees it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "synth/analysis/explanation.hpp"

namespace pilot {

// Where the age is not certain, a rule's probability is the mean over the belief, and what it reads
// is shown at the median.
struct Moment {
  struct Test {
    const Comparison* comparison = nullptr;
    double left = 0;
    double right = 0;
    double p = 0;
  };
  struct Try {
    Line line;  // those of its rules that leave `before`
    double fires = 0;
    double decides = 0;  // one of them fires, and no earlier rule does
    std::vector<Test> tests;
  };
  struct Reading {
    const NamedValue* what = nullptr;
    double value = 0;
    std::optional<std::string> text;  // of a text column; empty for one that no rule names
  };

  std::optional<size_t> before;  // none on a first frame that no `start` precedes
  size_t action = 0;
  std::vector<double> p;  // by action, weighing the outputs so far
  std::optional<Line> deciding_rule;
  std::vector<Try> tries;         // the rules out of `before`, in order
  double stays = 1;               // the chance that none of them fires
  std::vector<Reading> readings;  // what those rules read, and the outputs
};

// `frame` counts as the table does. The result points into the policy.
Moment moment(const Model& policy, const Table& table, size_t frame);

}  // namespace pilot
