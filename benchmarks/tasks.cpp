// bench_tasks FOLDER SEEDS [WORD…]: the real tasks, each by its own figure on its test set. The
// words: tasks' names, `rules` to print them, a change of settings, and `folds`, which scores on
// held-out parts of train/ instead. Settings are chosen by that, never by the test sets.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>

#include "benchmarks/support/ablation.hpp"
#include "runtime/data/load.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/synthesize.hpp"

using namespace pilot;

namespace {

struct Task {
  std::string name;
  std::string kind;  // as in suite.json; or how one of the other tasks is scored
};

struct Outcome {
  double figure = 0;
  double size = 0;
  double seconds = 0;
  double cpu = 0;
  double score = 0;
};

std::vector<Task> tasks_in(const std::string& folder) {
  std::vector<Task> tasks{
      {"stop_sign", "truth"}, {"pass_traffic", "truth"},         {"merge", "truth"},
      {"stack", "truth"},     {"pass_traffic_human", "outputs"}, {"eye_events", "events"}};
  const auto suite = nlohmann::ordered_json::parse(std::ifstream(folder + "/suite.json"));
  for (const auto& [name, entry] : suite.items()) {
    if (entry["kind"] != "gaze") tasks.push_back({name, entry["kind"]});
  }
  return tasks;
}

std::pair<const char*, double> figure_of(const Task& task, const Model& policy,
                                         const Table& table) {
  const Replay replayed = replay(policy, table);
  const Figures all = figures(policy, table, replayed);
  if (task.kind == "truth") return {"`policy_accuracy`, %", 100 * *all.policy_accuracy};
  if (task.kind == "outputs") return {"`policy_log_likelihood`", *all.policy_log_likelihood};
  if (task.kind == "modes") return {"Kappa", all.overall_kappa.value_or(0)};
  if (task.kind == "events")
    return {"Mean kappa", (all.kappa[0].second + all.kappa[1].second + all.kappa[2].second) / 3};
  return {"Total log-likelihood", joint_log_likelihood(policy, table, replayed)};
}

// The training and the held-out part of one fold: whole episodes or, of a single one, a stretch.
std::array<Table, 2> fold_of(const Table& table, size_t fold, size_t folds) {
  std::vector<Episode> episodes = table.episodes;
  if (episodes.size() == 1) {
    episodes.resize(folds, episodes[0]);
    for (size_t i = 1; i < folds; ++i)
      episodes[i].begin = episodes[i - 1].end = i * table.frames() / folds;
  }
  std::array<std::vector<Episode>, 2> sides;
  for (size_t i = 0; i < episodes.size(); ++i)
    sides[i % folds == fold ? 1 : 0].push_back(episodes[i]);
  return {table.subset(sides[0]), table.subset(sides[1])};
}

struct Bench {
  std::string folder;
  size_t runs = 1;
  bool by_folds = false;
  bool shows_rules = false;
  Settings settings;

  // The median and the range of the seeds, or the mean and the range of the folds.
  std::string cell(const std::vector<Outcome>& all, double Outcome::* which, int digits) const {
    std::vector<double> values(all.size());
    std::ranges::transform(all, values.begin(), which);
    std::ranges::sort(values);
    const double mean = std::reduce(values.begin(), values.end()) / static_cast<double>(all.size());
    const auto text = [&](double x) { return fmt::format("{:.{}f}", x, digits); };
    std::string middle = text(by_folds ? mean : values[values.size() / 2]);
    if (text(values.front()) == text(values.back())) return middle;
    return fmt::format("{} ({} to {})", middle, text(values.front()), text(values.back()));
  }

  void run(const Task& task) {
    const std::string path = folder + "/" + task.name;
    const Model sketch = compile(parse_file(path + "/sketch.pilot"));
    const LoadOptions with_truth{.label = task.kind == "truth" ? "HA" : ""};
    const Table whole = load(sketch, std::array{path + "/train"}, with_truth);
    std::vector<Outcome> outcomes;
    const char* figure = "";
    for (size_t i = 0; i < runs; ++i) {
      auto [training, held_out] =
          by_folds ? fold_of(whole, i, runs)
                   : std::array{whole, load(sketch, std::array{path + "/test"}, with_truth)};
      if (task.kind == "truth") training.labels.clear();
      settings.seed = i;
      // With no cache, a run would take many minutes.
      if (!settings.cache_kernels)
        settings.interrupted = [end = std::time(nullptr) + 10] { return std::time(nullptr) > end; };
      const std::clock_t before = std::clock();
      const Synthesis found = synthesize(sketch, training, settings);
      Outcome& outcome = outcomes.emplace_back(
          0, found.policy.size(), found.seconds,
          static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC, found.score);
      std::tie(figure, outcome.figure) = figure_of(task, found.policy, held_out);
      if (!shows_rules) continue;
      fmt::print("{:.4f}{}\n", outcome.figure, found.reading.modes ? ", by modes" : "");
      for (const Statement& statement : found.policy.program.statements) {
        if (statement.keyword == Keyword::Rule ||
            (statement.keyword == Keyword::Let && !sketch.find(statement.head.name.text)))
          fmt::print("  {}\n", statement.span.text());
      }
    }
    fmt::print("| {} | {} | {} | {} | {} | {} | {} |\n", task.name, figure,
               cell(outcomes, &Outcome::figure, std::fabs(outcomes[0].figure) > 10 ? 2 : 3),
               cell(outcomes, &Outcome::size, 0), cell(outcomes, &Outcome::seconds, 1),
               cell(outcomes, &Outcome::cpu, 1), cell(outcomes, &Outcome::score, 0));
    std::fflush(stdout);
  }
};

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw UserError("usage: bench_tasks FOLDER SEEDS [WORD…]");
  Bench bench{argv[1], std::stoul(argv[2])};
  std::vector<Task> tasks = tasks_in(bench.folder);
  std::vector<Task> chosen;
  for (const std::string word : std::span(argv + 3, argv + argc)) {
    const auto task = std::ranges::find(tasks, word, &Task::name);
    if (task != tasks.end()) {
      chosen.push_back(*task);
    } else if (word == "folds" || word == "rules") {
      (word == "folds" ? bench.by_folds : bench.shows_rules) = true;
    } else if (!bench::change(bench.settings, word)) {
      throw UserError("unknown word " + word);
    }
  }
  fmt::print(
      "| Task | Figure | pilot | Comparisons | Seconds | CPU seconds | Objective "
      "|\n|---|---|---|---|---|---|---|\n");
  for (const Task& task : chosen.empty() ? tasks : chosen) {
    try {
      bench.run(task);
    } catch (const UserError& error) {
      const std::string_view message = error.what();
      fmt::print("| {} | Skipped: {} |\n", task.name, message.substr(0, message.find('\n')));
    }
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
