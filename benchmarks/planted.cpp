// bench_planted FIRST_SEED COUNT [WORD…]: how near the search comes to planted policies, on
// synthetic held-out data. The words: `noise` plants only base rates, `labelled` gives labels in
// place of outputs, `small` gives 2,000 frames, `rules` prints them, and a part's name turns it
// off.
#include "benchmarks/support/planted.hpp"

#include <fmt/core.h>

#include <set>

#include "benchmarks/support/ablation.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/synthesize.hpp"

using namespace pilot;

int main(int argc, char** argv) try {
  if (argc < 3) throw UserError("usage: bench_planted FIRST_SEED COUNT [WORD…]");
  const size_t first = std::stoul(argv[1]);
  const size_t count = std::stoul(argv[2]);
  std::set<std::string> words(argv + 3, argv + argc);
  const bool noise = words.erase("noise") > 0;
  const bool labelled = words.erase("labelled") > 0;
  const bool small = words.erase("small") > 0;
  const bool shows_rules = words.erase("rules") > 0;
  const std::string part = words.empty() ? "" : *words.begin();
  fmt::print(
      "| Seed | Actions | Columns | Separation | Frames | Size, true | Size, found | Shortfall | "
      "Seconds |\n");
  fmt::print("|---|---|---|---|---|---|---|---|---|\n");
  size_t passed = 0;
  double seconds = 0;
  for (size_t seed = first; seed < first + count; ++seed) {
    const size_t frames = small ? 2000 : noise ? size_t{1000} << (seed % 5) : 0;
    const bench::Planted planted =
        bench::plant(seed, {.frames = frames, .noise = noise, .labelled = labelled});
    const Model truth = compile_policy(parse(planted.truth));
    const Synthesis found =
        synthesize(compile(parse(planted.sketch)), planted.training, bench::settings_without(part));
    const auto fit = [&](const Model& model) {
      return joint_log_likelihood(model, planted.held_out, replay(model, planted.held_out)) /
             static_cast<double>(planted.held_out.frames());
    };
    const double shortfall = fit(truth) - fit(found.policy);
    passed += (noise ? found.policy.size() == 0 : shortfall <= 0.002) ? 1 : 0;
    seconds += found.seconds;
    fmt::print("| {} | {} | {} | {} | {} | {} | {} | {:.4f} | {:.1f} |\n", seed,
               truth.actions.size(), truth.columns.size() - 1, planted.separation,
               planted.training.frames(), truth.size(), found.policy.size(), shortfall,
               found.seconds);
    if (shows_rules) {
      fmt::print("{}found:\n{}", planted.truth.substr(planted.truth.find("rule")),
                 found.text.substr(planted.sketch.find("rule")));
    }
    std::fflush(stdout);
  }
  fmt::print("\n{} of {} {}, in {:.0f} s\n", passed, count,
             noise ? "have no threshold" : "come within 0.002 of the truth's log_likelihood",
             seconds);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
