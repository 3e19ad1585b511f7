#include "api/jobs/synth.hpp"

#include <chrono>

#include "api/report/study.hpp"
#include "lang/edit/reopen.hpp"

namespace pilot::jobs {
namespace {

using Clock = std::chrono::steady_clock;

void check_call(const SynthOptions& options) {
  if (options.folds && *options.folds < 2) throw UsageError("--folds must be at least 2");
  if (!options.read_as.empty() && options.read_as != "switches" && options.read_as != "modes")
    throw UsageError("labels are read as switches or modes, and not as " + options.read_as);
  if (!(options.time_limit >= 0)) throw UsageError("the time limit is a number, 0 or more");
}

Model sketch_of(const Model& given, const std::string& repair, const Warn& warn) {
  if (repair == "numbers") return compile(reopen(given.program, Reopen::Numbers));
  if (repair == "rules") return compile(reopen(given.program, Reopen::Rules));
  if (repair == "all") return compile(reopen(given.program, Reopen::AllPairs));
  if (!repair.empty()) throw UsageError("a repair is of numbers, rules or all, and not " + repair);
  if (given.is_policy())
    warn("this program has no holes, so it stays as it is; --repair reopens it");
  return given;
}

std::vector<std::string> warnings_about(const Summary& summary) {
  std::vector<std::string> warnings = summary.synthesis.notes;
  for (const std::string& warning : summary.policy.training.figures.warnings)
    warnings.push_back(warning);
  if (summary.policy.held_out) {
    for (const std::string& warning : summary.policy.held_out->figures.warnings)
      warnings.push_back(warning);
  }
  const Reading reading = summary.synthesis.reading;
  // A sketch of constant chances is its own baseline, and cannot beat it.
  const bool plain = summary.synthesis.features.empty() && summary.synthesis.policy.size() == 0;
  if (const auto poor = shortfall(summary.policy, summary.baselines, !reading.is_literal());
      poor && !plain)
    warnings.push_back(*poor);
  return warnings;
}

}  // namespace

Summary synthesize(const Model& given, const Recordings& data, const SynthOptions& options,
                   const SynthHooks& hooks, const Warn& warn) {
  const Clock::time_point start = Clock::now();
  const auto elapsed = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };
  const auto interrupted = [&] { return hooks.interrupted && hooks.interrupted(); };
  check_call(options);
  Summary summary{sketch_of(given, options.repair, warn)};
  if (!options.repair.empty()) summary.repaired = given;
  const Model& sketch = summary.sketch;
  Split split{table_for(sketch, data, {.label = options.label, .warn = warn})};
  if (options.validate) split = hold_out(split.training, 0.2, options.seed);
  const Table& training = split.training;
  const Table* held_out = options.validate ? &split.held_out : nullptr;
  if (options.folds) check_folds(training, *options.folds);
  if (hooks.loaded) hooks.loaded();

  // The search ends early enough to leave time for the figures.
  const auto frames = static_cast<double>(training.frames());
  const double deadline = options.time_limit - 1e-6 * frames;
  Settings settings{.seed = options.seed, .max_size = options.max_size};
  if (!options.read_as.empty()) settings.modes = options.read_as == "modes";
  settings.interrupted = [&] { return interrupted() || elapsed() > deadline; };
  settings.checkpoint = hooks.checkpoint;
  if (hooks.progress) settings.progress = hooks.progress;
  summary.synthesis = pilot::synthesize(sketch, training, settings);
  const Synthesis& result = summary.synthesis;
  if (hooks.found) hooks.found(result);

  if (!options.scores) {
    for (const std::string& note : result.notes) warn(note);
    return summary;
  }
  settings.progress({"scoring", result.candidates, result.policy.size()});
  summary.interrupted = interrupted();
  summary.policy = assess("policy", result.policy, result.parameters, training, held_out);
  const auto has_time = [&] {
    return !interrupted() && elapsed() + 0.2 + 2e-5 * frames < options.time_limit;
  };
  if (has_time())
    summary.baselines =
        assess_baselines(result.policy, result.observed_parameters, training, held_out);
  if (options.breakdown && has_time() && summary.policy.training.is_scored())
    summary.breakdown = break_down(result.policy, training);
  if (options.front || (has_time() && !result.features.empty()))
    summary.front = front(result.policy, training, result.reading.modes);
  if (options.folds) {
    settings.progress({"folds", result.candidates, result.policy.size()});
    summary.folds = cross_validate(sketch, result.policy, training, *options.folds, settings);
    if (!summary.folds)
      summary.synthesis.notes.emplace_back("the folds were cut short, and are left out");
  }
  if (options.report) {
    settings.progress({"report", result.candidates, result.policy.size()});
    const Sources sources{.held_out = held_out, .folds = summary.folds ? &*summary.folds : nullptr};
    summary.report = report_of(Study(result.policy, training, sources), *options.report);
  }
  settings.progress({"done", result.candidates, result.policy.size()});
  summary.warnings = warnings_about(summary);
  for (const std::string& warning : summary.warnings) warn(warning);
  return summary;
}

}  // namespace pilot::jobs
