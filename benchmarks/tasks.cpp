// bench_tasks FOLDER SEEDS [PART [TASK…]]: the real tasks with default options, scored on their
// test sets beside PLUNDER's published policies and the true ones. PART is turned off.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>

#include "benchmarks/support/ablation.hpp"
#include "runtime/data/load.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/synthesize.hpp"

using namespace pilot;

namespace {

// What is missing stays NaN.
struct Scores {
  double accuracy = missing_value;  // policy_accuracy, in per cent
  double log_likelihood = missing_value;
  double policy_log_likelihood = missing_value;
  double kappa = missing_value;  // the mean over the first three actions
  double size = missing_value;
  double seconds = missing_value;
  double pace = missing_value;  // candidates a second
  double compiling =
      missing_value;  // per cent of the wall time, though other threads work meanwhile
};

Scores score(const Model& policy, const std::string& task) {
  const bool has_truth = std::filesystem::exists(task + "/truth.pilot");
  const Table test = load(policy, std::array{task + "/test"}, {.label = has_truth ? "HA" : ""});
  const Figures result = figures(policy, test, replay(policy, test));
  Scores scores{100 * result.policy_accuracy.value_or(missing_value),
                result.log_likelihood.value_or(missing_value),
                result.policy_log_likelihood.value_or(missing_value)};
  if (policy.label)
    scores.kappa = (result.kappa[0].second + result.kappa[1].second + result.kappa[2].second) / 3;
  scores.size = static_cast<double>(policy.size());
  return scores;
}

void print_row(const std::string& task, const std::string& policy,
               const std::vector<Scores>& runs) {
  const auto cell = [&](double Scores::* figure, int digits, bool with_range) {
    std::vector<double> values(runs.size());
    std::ranges::transform(runs, values.begin(), figure);
    if (std::isnan(values[0])) return std::string();
    std::ranges::sort(values);
    std::string median = fmt::format("{:.{}f}", values[values.size() / 2], digits);
    if (!with_range || values.front() == values.back()) return median;
    return fmt::format("{0} ({1:.{3}f} to {2:.{3}f})", median, values.front(), values.back(),
                       digits);
  };
  fmt::print("| {} | {} | {} | {} | {} | {} | {} | {} | {} | {} |\n", task, policy,
             cell(&Scores::accuracy, 2, true), cell(&Scores::log_likelihood, 4, false),
             cell(&Scores::policy_log_likelihood, 3, false), cell(&Scores::kappa, 3, true),
             cell(&Scores::size, 0, true), cell(&Scores::seconds, 1, true),
             cell(&Scores::pace, 0, false), cell(&Scores::compiling, 0, false));
  std::fflush(stdout);
}

void run_task(const std::string& folder, const std::string& name, size_t seeds,
              const std::string& part) {
  const std::string task = folder + "/" + name;
  const Model sketch = compile(parse_file(task + "/sketch.pilot"));
  const Table training = load(sketch, std::array{task + "/train"});
  std::vector<Scores> runs;
  for (size_t seed = 0; seed < seeds; ++seed) {
    Settings settings = bench::settings_without(part);
    settings.seed = seed;
    // With no cache, a run would take many minutes.
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(15);
    if (part == "cache")
      settings.interrupted = [end] { return std::chrono::steady_clock::now() > end; };
    const Synthesis found = synthesize(sketch, training, settings);
    Scores& scores = runs.emplace_back(score(found.policy, task));
    scores.seconds = found.seconds;
    scores.pace = static_cast<double>(found.candidates) / found.seconds;
    scores.compiling = 100 * found.compile_seconds / found.seconds;
  }
  print_row(name, part.empty() ? "pilot" : "without " + part, runs);
  for (const std::string other : {"plunder", "truth"}) {
    const std::string path = fmt::format("{}/{}.pilot", task, other);
    if (part.empty() && std::filesystem::exists(path))
      print_row("", other, {score(compile_policy(parse_file(path)), task)});
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw UserError("usage: bench_tasks FOLDER SEEDS [PART [TASK…]]");
  std::vector<std::string> tasks(argv + std::min(argc, 4), argv + argc);
  if (tasks.empty())
    tasks = {"stop_sign", "pass_traffic", "merge", "stack", "pass_traffic_human", "eye_events"};
  fmt::print(
      "| Task | Policy | `policy_accuracy`, % | `log_likelihood` | `policy_log_likelihood` "
      "| Mean kappa | Comparisons | Seconds | Candidates a second | Compiling, % |\n"
      "|---|---|---|---|---|---|---|---|---|---|\n");
  for (const std::string& task : tasks)
    run_task(argv[1], task, std::stoul(argv[2]), argc > 3 ? argv[3] : "");
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
