#include "synth/analysis/baselines.hpp"

#include <algorithm>

#include "lang/edit/fill.hpp"
#include "lang/edit/reopen.hpp"
#include "synth/fit/fit.hpp"
#include "synth/fit/start.hpp"

namespace pilot {

Model always_stay(const Model& policy) {
  Model model = policy;
  model.rules.clear();
  return model;
}

Model constant_rates(const Model& policy, const Table& table) {
  const Model sketch = compile(reopen(policy.program, Reopen::ConstantRates));
  const auto never = [] { return false; };
  const std::optional<Table> part = working_part(table, 24'000);
  std::vector<double> start = first_fit(sketch, part ? *part : table, false, never);
  // A switch that the part lacks must not start out of the gradient's reach.
  for (double& chance : start) chance = std::max(chance, 0.3 / static_cast<double>(table.frames()));
  NumberFit fit(sketch, table, std::move(start), final_leak(table));
  fit.improve({part ? 6U : 40U, 0.01 + 1e-6 * static_cast<double>(table.frames())});
  Answers answers;
  for (size_t i = 0; i < fit.values.size(); ++i)
    answer_number(sketch, i, fit.values[i], false, answers);
  return compile_policy(parse_revision(sketch.program, fill(sketch, answers)));
}

}  // namespace pilot
