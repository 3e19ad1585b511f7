// bench_hidden FIRST_SEED COUNT [WORD…]: how near the fit of hidden actions comes to the likelihood
// of planted ones, on synthetic data. The seed gives the kind of problem and 2 to 12 actions. The
// words:
//   open   `~ ??` in place of the true form     init   the sketch of `init --actions`
//   count  that of `init`, which also chooses how many actions there are
//   large  12 levels on 100,000 frames          laws   prints them
#include "benchmarks/support/hidden.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <ctime>
#include <memory>
#include <set>

#include "runtime/data/load.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/starter/starter.hpp"
#include "synth/synthesize.hpp"

using namespace pilot;

namespace {

// With constant chances for rules, as the other sketches have.
Synthesis from_init(const bench::Hidden& hidden, size_t actions, Table& table) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::tmpfile(), std::fclose);
  if (!file) throw UserError("cannot make a temporary file");
  fmt::print(file.get(), "{}", bench::csv_of(hidden));
  std::fflush(file.get());
  const std::vector paths{fmt::format("/dev/fd/{}", fileno(file.get()))};
  std::string text = starter_sketch(paths, {.observe = {"y"}, .actions = actions}).sketch;
  text.replace(text.rfind("when"), std::string::npos, "when chance(?)\n");
  const Model sketch = compile(parse(text));
  return synthesize(sketch, table = load(sketch, paths));
}

double fit(const Model& policy, const Table& table) {
  return joint_log_likelihood(policy, table, replay(policy, table)) /
         static_cast<double>(table.frames());
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 3) throw UserError("usage: bench_hidden FIRST_SEED COUNT [WORD…]");
  const size_t first = std::stoul(argv[1]);
  const size_t count = std::stoul(argv[2]);
  std::set<std::string> words(argv + 3, argv + argc);
  const auto said = [&](const char* word) { return words.erase(word) > 0; };
  const bool open = said("open");
  const bool counts = said("count");
  const bool init = said("init") || counts;
  const bool large = said("large");
  const bool shows_laws = said("laws");
  if (!words.empty()) throw UserError("unknown word " + *words.begin());

  fmt::print(
      "| Seed | Kind | Actions, true | Actions, found | Frames | Shortfall | Seconds | CPU seconds "
      "|\n|---|---|---|---|---|---|---|---|\n");
  size_t near = 0;
  size_t counted = 0;
  for (size_t seed = first; seed < first + count; ++seed) {
    const size_t kind = large ? 0 : seed % bench::hidden_kinds.size();
    const size_t actions = large ? 12 : 2 + seed % 11;
    const bench::Hidden hidden =
        bench::plant_hidden(seed, static_cast<bench::HiddenKind>(kind), actions,
                            large ? 100'000 : 300 * actions * (1 + seed % 3));
    Table table = hidden.table;
    const std::clock_t start = std::clock();
    const Synthesis found =
        init ? from_init(hidden, counts ? 0 : actions, table)
             : synthesize(compile(parse(open ? hidden.open : hidden.bare)), table);
    const double cpu = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    const double shortfall =
        fit(compile_policy(parse(hidden.truth)), hidden.table) - fit(found.policy, table);
    near += shortfall <= 0.002 ? 1 : 0;
    counted += found.policy.actions.size() == actions ? 1 : 0;
    fmt::print("| {} | {} | {} | {} | {} | {:.4f} | {:.1f} | {:.1f} |\n", seed,
               bench::hidden_kinds[kind], actions, found.policy.actions.size(), table.frames(),
               shortfall, found.seconds, cpu);
    if (shows_laws) fmt::print("{}found:\n{}", hidden.truth, found.text);
    std::fflush(stdout);
  }
  fmt::print("\nOf {}: {} within 0.002 a frame of the truth, {} with the true number of actions\n",
             count, near, counted);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
