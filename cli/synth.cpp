#include "api/jobs/synth.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <filesystem>

#include "cli/report.hpp"
#include "cli/show.hpp"
#include "lang/c/emit.hpp"
#include "lang/syntax/files.hpp"
#include "runtime/eval/parallel.hpp"

namespace pilot::cli {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;

struct Arguments {
  std::string sketch;
  std::vector<std::string> data;
  jobs::SynthOptions options;
  std::string output;
  std::string header;
  std::string front;
  ReportPaths report;
  size_t threads = 0;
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
    if (is_stream(output)) return;
    std::error_code ignored;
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

// One line on the terminal, which is wiped at the end.
void show_progress(const Progress& now, Clock::time_point start) {
  remark("\r\033[K");
  if (now.stage == "done") return;
  remark(fmt::format("{:.1f} s  {}: {} candidates, best has {} comparisons",
                     std::chrono::duration<double>(Clock::now() - start).count(), now.stage,
                     now.candidates, now.size));
}

void run(const Arguments& arguments) {
  const Clock::time_point start = Clock::now();
  const Model given = jobs::sketch_from(jobs::read_source(arguments.sketch));
  const std::vector outputs{arguments.output, arguments.header, arguments.report.page};
  check_outputs(outputs, given, arguments.data, arguments.json);
  arguments.report.check();
  if (arguments.front == "-") throw UsageError("--front takes a folder");
  jobs::SynthOptions options = arguments.options;
  if (arguments.report.any()) options.report = fs::path(arguments.output).filename();
  options.front = !arguments.front.empty();
  options.breakdown = arguments.json;

  const Checkpoint checkpoint(arguments.output);
  jobs::SynthHooks hooks;
  hooks.loaded = [] {
    std::signal(SIGINT, on_signal);
    std::signal(SIGTERM, on_signal);
  };
  hooks.interrupted = [] { return signalled.load(); };
  if (isatty(STDERR_FILENO) != 0)
    hooks.progress = [&](const Progress& now) { show_progress(now, start); };
  hooks.checkpoint = [&](const std::string& policy, const std::string& resume) {
    checkpoint.save(policy, resume);
  };
  hooks.found = [&](const Synthesis& result) {
    deliver(arguments.output, result.text);
    checkpoint.remove();
    if (arguments.header.empty()) return;
    const Model written = compile_policy(parse(result.text, arguments.output));
    deliver(arguments.header, emit_c(written, {.name = c_name(arguments.header)}));
  };

  const jobs::Summary summary = jobs::synthesize(given, arguments.data, options, hooks, warn);
  if (options.front) write_front(arguments, given, summary.front);
  arguments.report.write(summary.report, given, arguments.data);
  show(summary, arguments.json, std::ranges::count(outputs, "-") > 0);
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
       label_option(a.options.label),
       {"--validate", "", "Hold out a fifth of the groups, and score on them too",
        &a.options.validate},
       {"--folds", "K",
        "Also repeat the search with each Kth of the groups held out, and say what holds",
        &a.options.folds},
       {"--report", "PAGE.html", "Also write the report, with the folds and the held-out figures",
        &a.report.page},
       a.report.figures_option(),
       {"--max-size", "N", "Allow at most this many comparisons", &a.options.max_size},
       {"--front", "FOLDER", "Also write each smaller policy on the front of size against fit",
        &a.front},
       {"--repair",
        "WHAT",
        "Start from a policy: refit its numbers, reopen its rules, or search all pairs of actions",
        &a.options.repair,
        false,
        {"numbers", "rules", "all"}},
       {"--read-as",
        "KIND",
        "Fit the timing of the labels' switches, or follow them as modes (default: the data "
        "decides)",
        &a.options.read_as,
        false,
        {"switches", "modes"}},
       {"--seed", "N", "The same seed gives the same policy (default 0)", &a.options.seed},
       {"--threads", "N", "Use at most this many (default: one for each core)", &a.threads},
       {"--time-limit", "SECONDS", "End by then, with the best policy so far",
        &a.options.time_limit},
       json_option(a.json)},
      [arguments] { with_threads(arguments->threads, [&] { run(*arguments); }); }};
}

}  // namespace pilot::cli
