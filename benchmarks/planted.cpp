// bench_planted FIRST_SEED COUNT [WORD…]: how near the search comes to planted policies, on
// synthetic held-out data, and whether it reads a column that they do not. The words:
//   labelled  labels in place of outputs      flipped  5 % of the labels are wrong
//   late      labels come three frames late   short    episodes of five frames
//   noise     only base rates are planted     small    2,000 frames
//   plain     single columns are compared, and none resembles another
//   rules     prints them. Any other word changes the settings.
#include "benchmarks/support/planted.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "benchmarks/support/ablation.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/synthesize.hpp"

using namespace pilot;

namespace {

std::set<size_t> columns_read(const Model& policy) {
  std::vector<NodeId> roots;
  for (const Rule& rule : policy.rules) roots.push_back(rule.fires.p);
  std::set<size_t> columns;
  for (const NodeId id : policy.graph.needed(roots)) {
    if (policy.graph[id].op == Op::Column) columns.insert(policy.graph[id].index());
  }
  return columns;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw UserError("usage: bench_planted FIRST_SEED COUNT [WORD…]");
  const size_t first = std::stoul(argv[1]);
  const size_t count = std::stoul(argv[2]);
  std::set<std::string> words(argv + 3, argv + argc);
  const auto said = [&](const char* word) { return words.erase(word) > 0; };
  bench::PlantedSize size{.noise = said("noise"), .plain = said("plain")};
  size.flipped = said("flipped") ? 0.05 : 0;
  size.lateness = said("late") ? 3 : 0;
  size.labelled = said("labelled") || size.flipped > 0 || size.lateness > 0;
  if (said("short")) size.episode_frames = 5;
  const bool small = said("small");
  const bool shows_rules = said("rules");
  Settings settings;
  for (const std::string& word : words) {
    if (!bench::change(settings, word)) throw UserError("unknown word " + word);
  }
  fmt::print(
      "| Seed | Actions | Columns | Separation | Frames | Size, true | Size, found | Shortfall | "
      "False columns | Seconds |\n|---|---|---|---|---|---|---|---|---|---|\n");
  size_t near = 0;
  size_t false_rules = 0;
  double seconds = 0;
  for (size_t seed = first; seed < first + count; ++seed) {
    size.frames = small ? 2000 : size.noise || size.plain ? size_t{1000} << (seed % 5) : 0;
    const bench::Planted planted = bench::plant(seed, size);
    const Model truth = compile_policy(parse(planted.truth));
    const Synthesis found = synthesize(compile(parse(planted.sketch)), planted.training, settings);
    const auto fit = [&](const Model& model) {
      return joint_log_likelihood(model, planted.held_out, replay(model, planted.held_out)) /
             static_cast<double>(planted.held_out.frames());
    };
    const double shortfall = fit(truth) - fit(found.policy);
    std::set<size_t> strangers = columns_read(found.policy);
    for (const size_t column : columns_read(truth)) strangers.erase(column);
    near += shortfall <= 0.002 ? 1 : 0;
    false_rules += strangers.empty() ? 0 : 1;
    seconds += found.seconds;
    fmt::print("| {} | {} | {} | {} | {} | {} | {} | {:.4f} | {} | {:.1f} |\n", seed,
               truth.actions.size(), truth.columns.size() - 1, planted.separation,
               planted.training.frames(), truth.size(), found.policy.size(), shortfall,
               strangers.size(), found.seconds);
    if (shows_rules) {
      fmt::print("{}found{}:\n{}", planted.truth.substr(planted.truth.find("rule")),
                 found.reading.modes ? " by modes" : "",
                 found.text.substr(planted.sketch.find("rule")));
    }
    std::fflush(stdout);
  }
  fmt::print("\nOf {}: {} within 0.002 a frame of the truth, {} with a false column, in {:.0f} s\n",
             count, near, false_rules, seconds);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
