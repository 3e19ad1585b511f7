#include "api/jobs/eval.hpp"

namespace pilot::jobs {

Evaluation evaluate(const Model& policy, const Recordings& data, const EvalOptions& options,
                    const Warn& warn) {
  auto [model, table] = load_for(policy, data, {.label = options.label, .warn = warn});
  Fit whole = fit_of(model, table, replay(model, table));
  for (const std::string& warning : whole.figures.warnings) warn(warning);
  if (!whole.is_scored())
    warn("with no `observe` and no labels there is nothing to score; see --label");
  Breakdown parts = options.breakdown && whole.is_scored() ? break_down(model, table) : Breakdown();
  return {std::move(model), std::move(whole), std::move(parts)};
}

}  // namespace pilot::jobs
