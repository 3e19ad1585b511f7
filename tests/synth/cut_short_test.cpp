// A run that is interrupted, at any moment.
#include <atomic>

#include "runtime/data/load.hpp"
#include "synth/analysis/assessment.hpp"
#include "synth/analysis/baselines.hpp"
#include "synth/synthesize.hpp"
#include "tests/synth/recordings.hpp"

namespace pilot::test {
namespace {

struct CutShort {
  CutShort(const std::string& text, int after) {
    const Scratch folder;
    const Model sketch = compile(parse(thermostat + text));
    table = load(sketch, std::vector{folder.write("d.csv", thermostat_csv())});
    std::atomic<int> asked = 0;
    result = synthesize(sketch, table, {.interrupted = [&] { return asked++ >= after; }});
  }

  double total(const Model& model) const {
    return fit_of(model, table, replay(model, table)).log_likelihood;
  }

  Table table;
  Synthesis result;
};

}  // namespace

TEST_CASE("a run that is cut short is never worse than constant rates") {
  const std::string sketch = GENERATE(
      labelled + all_open, observed + all_open,
      "output y\nobserve *: y ~ normal(?, ?)\n" + all_open,
      labelled + "rule OFF -> ON when b > ?(0.99) soft ?(0.001)\nrule ON -> OFF when a < ?\n");
  const int after = GENERATE(0, 3, 20, 300);
  const CutShort run(sketch, after);
  INFO(run.result.text);
  if (after < 20) CHECK(run.result.stop == Stop::Interrupted);
  if (run.result.stop != Stop::Interrupted) return;
  CHECK(run.total(run.result.policy) >
        run.total(constant_rates(run.result.policy, run.table)) - 0.01);
}

TEST_CASE("a run that is cut short keeps better rules, and forbidden switches") {
  const std::string good =
      "rule OFF -> ON when a > ?(7) soft 0.15\nrule ON -> OFF when a < ?(3) soft 0.15\n";
  CHECK(contains(CutShort(labelled + good, 0).result.text, "a > 7 soft 0.15"));
  const CutShort one_way(labelled + "rule OFF -> ON when b > ?(9) soft 0.01\n", 0);
  CHECK(contains(one_way.result.text, "rule OFF -> ON when chance("));
  CHECK(one_way.result.policy.rules.size() == 1);
}

}  // namespace pilot::test
