#include "api/jobs/run.hpp"

#include "runtime/data/stream.hpp"
#include "runtime/infer/follow.hpp"

namespace pilot::jobs {
namespace {

LoadOptions only_what_runs(const Warn& warn) {
  return {.labels = false,
          .outputs_optional = true,
          .groups = false,
          .warn = warn,
          .spare_columns = false};
}

}  // namespace

Mode mode_named(const std::string& name) {
  if (name == "filter") return Mode::Filter;
  if (name == "policy") return Mode::Policy;
  if (name == "smooth") return Mode::Smooth;
  if (name == "viterbi") return Mode::Viterbi;
  throw UsageError("the mode is filter, policy, smooth or viterbi, and not " + name);
}

Run run(const Model& policy, const Recordings& data, const RunOptions& options, const Warn& warn) {
  auto [model, table] = load_for(policy, data, only_what_runs(warn));
  Decided decided = decide(model, table, options.mode);
  return {std::move(model), std::move(table), std::move(decided)};
}

void run_live(const Model& policy, const RunOptions& options, const Warn& warn,
              const std::function<void(std::string_view)>& write) {
  const bool looks_ahead = options.mode == Mode::Smooth || options.mode == Mode::Viterbi;
  if (looks_ahead || policy.needs_step) {
    if (!looks_ahead) {
      warn(
          "the policy gives a length as a time but has no `every`, so it waits for all the data to "
          "find the step; to answer each row at once, add a line such as `every 0.02 [s]`");
    }
    const Run all = run(policy, std::vector<std::string>{"-"}, options, warn);
    write(decisions_csv(all.policy, all.table, all.decided));
    return;
  }
  Follower follower(policy, options.mode);
  const auto answer = [&](const Batch& batch, bool interleaved) {
    std::vector<size_t> first_frames;
    for (const Batch::Part& part : batch.parts) first_frames.push_back(part.before);
    write(decision_rows({}, policy, batch.table, follower.decide(batch), first_frames));
    follower.keep(interleaved ? 10'000 : 1000);
  };
  stream(policy, only_what_runs(warn), [&] { write(decisions_header(policy)); }, answer);
}

}  // namespace pilot::jobs
