#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <csignal>
#include <filesystem>

#include "cli/summary.hpp"
#include "lang/c/emit.hpp"
#include "lang/edit/reopen.hpp"
#include "runtime/data/load.hpp"
#include "runtime/eval/parallel.hpp"

namespace pilot::cli {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

constexpr size_t no_folds = SIZE_MAX;

struct Arguments {
  std::string sketch;
  std::vector<std::string> data;
  std::string output;
  std::string header;
  std::string label;
  std::string repair;
  std::string front;
  std::string read_as;
  size_t seed = 0;
  size_t threads = 0;
  size_t max_size = SIZE_MAX;
  size_t folds = no_folds;
  double time_limit = infinity;
  bool validate = false;
  bool json = false;
};

std::atomic<bool> signalled = false;

// A second signal ends the program at once.
void on_signal(int number) {
  signalled = true;
  std::signal(number, SIG_DFL);
}

// The files that a long run saves as it goes. They take no existing file's name.
class Checkpoint {
 public:
  explicit Checkpoint(fs::path output) {
    std::error_code ignored;
    if (fs::is_other(output, ignored)) return;
    const std::string stem = output.replace_extension().string();
    for (int count = 1; count == 1 || fs::exists(policy_, ignored) || fs::exists(sketch_, ignored);
         ++count) {
      const std::string suffix = (count == 1 ? "" : std::to_string(count)) + ".pilot";
      policy_ = stem + ".partial" + suffix;
      sketch_ = stem + ".resume" + suffix;
    }
  }

  void save(const std::string& policy, const std::string& sketch) const {
    if (policy_.empty()) return;
    deliver(sketch_, sketch);
    deliver(policy_, policy);
  }

  void remove() const {
    std::error_code ignored;
    for (const std::string& path : {policy_, sketch_}) fs::remove(path, ignored);
  }

 private:
  std::string policy_;
  std::string sketch_;
};

Model sketch_of(const Arguments& arguments, const Model& given) {
  if (arguments.repair.empty()) {
    if (given.is_policy())
      warn("this program has no holes, so it stays as it is; --repair reopens it");
    return given;
  }
  const Reopen what = arguments.repair == "numbers" ? Reopen::Numbers
                      : arguments.repair == "rules" ? Reopen::Rules
                                                    : Reopen::AllPairs;
  return compile(reopen(given.program, what));
}

void write_front(const Arguments& arguments, const Model& given,
                 const std::vector<FrontMember>& members) {
  std::error_code ignored;
  fs::create_directories(arguments.front, ignored);
  for (const FrontMember& member : members) {
    const std::string path =
        (fs::path(arguments.front) / fmt::format("size-{}.pilot", member.size)).string();
    check_outputs({arguments.output, arguments.header, path}, given, arguments.data);
    deliver(path, member.text);
  }
}

void run(const Arguments& arguments) {
  const Clock::time_point start = Clock::now();
  const auto elapsed = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };
  if (arguments.folds < 2) throw UsageError("--folds must be at least 2");
  const Model given = compile(parse_file(arguments.sketch));
  check_outputs({arguments.output, arguments.header}, given, arguments.data);
  const Model sketch = sketch_of(arguments, given);
  Split data{load(sketch, arguments.data, {.label = arguments.label, .warn = warn})};
  if (arguments.validate) data = hold_out(data.training, 0.2, arguments.seed);
  const Table* held_out = arguments.validate ? &data.held_out : nullptr;
  if (arguments.folds != no_folds) check_folds(data.training, arguments.folds);

  std::signal(SIGINT, on_signal);
  std::signal(SIGTERM, on_signal);
  // The search ends early enough to leave time for the figures.
  const double deadline = arguments.time_limit - 1e-6 * static_cast<double>(data.training.frames());
  const bool terminal = isatty(STDERR_FILENO) != 0;
  const Checkpoint checkpoint(arguments.output);
  Settings settings{.seed = arguments.seed, .max_size = arguments.max_size};
  if (!arguments.read_as.empty()) settings.modes = arguments.read_as == "modes";
  settings.interrupted = [&] { return signalled || elapsed() > deadline; };
  settings.checkpoint = [&](const std::string& policy, const std::string& resume) {
    checkpoint.save(policy, resume);
  };
  settings.progress = [&](const Progress& now) {
    if (!terminal) return;
    fmt::print(stderr, "\r\033[K{:.1f} s  {}: {} candidates, best has {} comparisons", elapsed(),
               now.stage, now.candidates, now.size);
  };

  Summary summary{synthesize(sketch, data.training, settings)};
  const Synthesis& result = summary.synthesis;
  deliver(arguments.output, result.text);
  checkpoint.remove();
  if (!arguments.header.empty()) {
    const Model written = compile_policy(parse(result.text, arguments.output));
    deliver(arguments.header, emit_c(written, {.name = c_name(arguments.header)}));
  }

  settings.progress({"scoring", result.candidates, result.policy.size()});
  summary.signalled = signalled;
  summary.sketch = &sketch;
  summary.policy = assess("policy", result.policy, result.parameters, data.training, held_out);
  const auto has_time = [&] {
    return !signalled && elapsed() + 0.2 + 2e-5 * static_cast<double>(data.training.frames()) <
                             arguments.time_limit;
  };
  if (has_time())
    summary.baselines =
        assess_baselines(result.policy, result.observed_parameters, data.training, held_out);
  if (arguments.json && has_time() && summary.policy.training.is_scored())
    summary.breakdown = break_down(result.policy, data.training);
  const bool wants_front = !arguments.front.empty() || (has_time() && !result.features.empty());
  if (wants_front) summary.front = front(result.policy, data.training, result.reading.modes);
  if (!arguments.front.empty()) write_front(arguments, given, summary.front);
  if (arguments.folds != no_folds) {
    settings.progress({"folds", result.candidates, result.policy.size()});
    summary.folds = cross_validate(sketch, result.policy, data.training, arguments.folds, settings);
    if (!summary.folds)
      summary.synthesis.notes.emplace_back("the folds were cut short, and are left out");
  }
  if (!arguments.repair.empty()) summary.repaired = &given;
  if (terminal) fmt::print(stderr, "\r\033[K");
  show(summary, arguments.json);
}

}  // namespace

Command synth_command() {
  auto arguments = std::make_shared<Arguments>();
  Arguments& a = *arguments;
  return {
      "synth",
      "Fill a sketch's holes from demonstrations, or repair a policy",
      "pilot synth sketch.pilot train/ -o policy.pilot --emit-c policy.h",
      {{"SKETCH", "", "A .pilot file with holes or, with --repair, a policy", &a.sketch, true},
       data_option(a.data),
       {"-o,--output", "FILE", "Where to write the policy", &a.output, true},
       {"--emit-c", "FILE", "Also write it as a C header", &a.header},
       label_option(a.label),
       {"--validate", "", "Hold out a fifth of the groups, and score on them too", &a.validate},
       {"--folds", "K",
        "Also repeat the search with each Kth of the groups held out, and say what holds",
        &a.folds},
       {"--max-size", "N", "Allow at most this many comparisons", &a.max_size},
       {"--front", "FOLDER", "Also write each smaller policy on the front of size against fit",
        &a.front},
       {"--repair",
        "WHAT",
        "Start from a policy: refit its numbers, reopen its rules, or search all pairs of actions",
        &a.repair,
        false,
        {"numbers", "rules", "all"}},
       {"--read-as",
        "KIND",
        "Fit the timing of the labels' switches, or follow them as modes (default: the data "
        "decides)",
        &a.read_as,
        false,
        {"switches", "modes"}},
       {"--seed", "N", "The same seed gives the same policy (default 0)", &a.seed},
       {"--threads", "N", "Use at most this many (default: one for each core)", &a.threads},
       {"--time-limit", "SECONDS", "End by then, with the best policy so far", &a.time_limit},
       json_option(a.json)},
      [arguments] { with_threads(arguments->threads, [&] { run(*arguments); }); }};
}

}  // namespace pilot::cli
