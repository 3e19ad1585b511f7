#include "api/jobs/run.hpp"

namespace pilot::jobs {

Mode mode_named(const std::string& name) {
  if (name == "filter") return Mode::Filter;
  if (name == "policy") return Mode::Policy;
  if (name == "smooth") return Mode::Smooth;
  if (name == "viterbi") return Mode::Viterbi;
  throw UsageError("the mode is filter, policy, smooth or viterbi, and not " + name);
}

Run run(const Model& policy, const Recordings& data, const RunOptions& options, const Warn& warn) {
  auto [model, table] = load_for(policy, data,
                                 {.labels = false,
                                  .outputs_optional = true,
                                  .groups = false,
                                  .warn = warn,
                                  .spare_columns = false});
  Decided decided = decide(model, table, options.mode);
  return {std::move(model), std::move(table), std::move(decided)};
}

}  // namespace pilot::jobs
