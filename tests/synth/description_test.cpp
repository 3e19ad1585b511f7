// What a policy costs to say.
#include <cmath>

#include "synth/search/learner.hpp"
#include "tests/support/testing.hpp"

using namespace pilot;
using namespace pilot::test;

namespace {

// Of two rules, there and back, on 400 synthetic frames with ten runs.
double length(const std::string& there, const std::string& back, bool modes = false) {
  const Program sketch = parse("actions A, B\nlabel \"a\"\ninput x\ninput y\nrule A -> B when ??(" +
                               there + ")\nrule B -> A when ??(" + back + ")\n");
  std::vector<Series> columns(2);
  for (int t = 0; t < 400; ++t) {
    columns[0].push_back(5 * std::sin(t));
    columns[1].push_back(5 * std::cos(0.7 * t));
  }
  Table table = table_of(columns);
  for (int t = 0; t < 400; ++t) table.labels.push_back(static_cast<int8_t>(t / 40 % 2));
  const Settings settings;
  KernelCache kernels(settings.compiler, settings.cache_kernels);
  Learner learner(sketch, table, settings, kernels);
  return learner.scorer({.modes = modes}, settings.tuning)->length(learner.candidate.sites);
}

}  // namespace

TEST_CASE("a condition that holds only by its softness is dear") {
  CHECK(length("x > 2 soft 1 and x < 1 soft 1", "chance(0.1)") >
        length("x > 1 soft 1 and x < 2 soft 1", "chance(0.1)") + 10);
}

TEST_CASE("rules that undo each other are dear, and a hysteresis is not") {
  const double hysteresis = length("x > 1 soft 0.1", "x < -1 soft 0.1");
  CHECK(length("x > -1 soft 0.1", "x < 1 soft 0.1") > hysteresis + 10);
  CHECK(length("x > -0.1 soft 0.1", "x < 0.1 soft 0.1") == Approx(hysteresis));
}

TEST_CASE("an odd feature costs modes more, and a plain one does not") {
  const auto added = [](const std::string& feature) {
    const std::string test = feature + " > 0 soft 1";
    return length(test, "chance(0.1)", true) - length(test, "chance(0.1)");
  };
  CHECK(added("x - y") == Approx(0).margin(1e-9));
  CHECK(added("std(x - mean(x, 4), 16)") == Approx(0).margin(1e-9));
  CHECK(added("x * y") > 50);
  CHECK(added("highest(lowest(mean(x, 4), 8), 16)") > 50);
}
