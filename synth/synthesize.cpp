#include "synth/synthesize.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "runtime/data/load.hpp"
#include "runtime/infer/replay.hpp"
#include "synth/features/sketches.hpp"
#include "synth/fit/fit.hpp"
#include "synth/fit/start.hpp"
#include "synth/search/inner_holes.hpp"
#include "synth/search/learner.hpp"

namespace pilot {
namespace {

using Clock = std::chrono::steady_clock;

// Most of the search runs on no more than about this many frames.
constexpr size_t working_frames = 24'000;
constexpr size_t most_sketches = 3000;
// What exploring may cost on small data, in the unit of Scorer::work.
constexpr double least_work = 8e9;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

void check_learnable(const Model& sketch, const Table& table, const Settings& settings) {
  const bool labelled =
      std::ranges::any_of(table.labels, [](int8_t label) { return label != unlabelled; });
  if (sketch.evidence.empty() && !labelled && !sketch.is_policy()) {
    throw UserError(
        sketch.program.source->path,
        "there is nothing to learn from: no frame has a label, and the sketch has no `observe`");
  }
  const auto fixed =
      sketch.size() + static_cast<size_t>(std::ranges::count_if(sketch.sites, [](const Site& site) {
        return site.kind == Site::Kind::Above || site.kind == Site::Kind::Below;
      }));
  if (fixed > settings.max_size) {
    throw UserError(sketch.program.source->path,
                    fmt::format("the sketch itself has {} comparisons, which is over the "
                                "size limit of {}",
                                fixed, settings.max_size));
  }
  check_outputs(sketch, table);
}

std::optional<double> step_of(const Model& sketch, const Table& table) {
  const std::optional<double> step = median_step(sketch, table);
  if (!step || !(*step > 0)) return std::nullopt;
  return roundest(*step, [&](double round) { return std::fabs(round - *step) < 0.002 * *step; });
}

void note_impossible_labels(const Model& policy, const Table& table,
                            std::vector<std::string>& notes) {
  if (table.labels.empty()) return;
  const Replay replayed = replay(policy, table);
  size_t count = 0;
  std::string first;
  for (const Episode& episode : table.episodes) {
    int8_t before = policy.start ? static_cast<int8_t>(*policy.start) : unlabelled;
    for (size_t t = episode.begin; t < episode.end; before = table.labels[t++]) {
      if (before == unlabelled || table.labels[t] == unlabelled) continue;
      const size_t from = static_cast<uint8_t>(before);
      const size_t to = static_cast<uint8_t>(table.labels[t]);
      bool can_stay = from == to;
      for (size_t r = 0; r < policy.rules.size() && can_stay; ++r)
        can_stay = policy.rules[r].from != from || replayed.passes[r][t] > 0;
      if (can_stay || deciding_rule(policy, replayed, t, from, to)) continue;
      if (count++ == 0)
        first = fmt::format("{} -> {} at {}", policy.actions[from].name, policy.actions[to].name,
                            table.place(t));
    }
  }
  if (count > 0)
    notes.push_back(fmt::format(
        "the rules make {} of the labelled transitions impossible, first {}", count, first));
}

class Run {
 public:
  Run(const Model& sketch, const Table& table, const Settings& settings)
      : table_(table),
        settings_(settings),
        kernels_(settings.compiler, settings.cache_kernels),
        every_(step_of(sketch, table)),
        part_(working_part(table, working_frames)) {
    const Program program = fill_inner_holes(sketch.program, table, settings, tally_);
    settings.progress({"fitting numbers", tally_.candidates, 0});
    learner_.emplace(program, working(), settings, kernels_);
  }

  Synthesis result() {
    Synthesis result;
    if (!learner_->sketch().sites.empty()) {
      result.stop = search();
      describe_features(result);
    }
    const bool hurried = settings_.interrupted();
    if (hurried) {
      learner_->round_roughly();
    } else if (!learner_->sketch().is_policy()) {
      report("final fit");
      for (std::string& note : learner_->finish(table_)) result.notes.push_back(std::move(note));
    }
    if (settings_.interrupted()) result.stop = Stop::Interrupted;
    result.text = learner_->text(false, every_);
    result.policy = compile_policy(parse_revision(learner_->sketch().program, result.text));
    result.parameters = learner_->fitted_numbers(true);
    result.observed_parameters = learner_->fitted_numbers(false);
    if (!hurried) note_impossible_labels(result.policy, table_, result.notes);

    result.candidates = tally_.candidates;
    result.screened = tally_.screened;
    std::ranges::copy(tally_.tried, result.tried.begin());
    std::ranges::copy(tally_.accepted, result.accepted.begin());
    result.kernels = kernels_.compiled();
    result.compile_seconds = kernels_.compile_seconds();
    result.seconds = seconds_since(start_);
    return result;
  }

 private:
  const Table& working() const { return part_ ? *part_ : table_; }
  void report(std::string_view stage) const {
    settings_.progress({stage, tally_.candidates, learner_->size()});
  }

  void describe_features(Synthesis& result) {
    std::vector<std::string> constant;
    for (const Expr& feature : std::vector(learner_->sketch().features)) {
      result.features.push_back(print(feature));
      if (learner_->pool().adopt(feature)->spread == 0) constant.push_back(print(feature));
    }
    if (constant.empty()) return;
    result.notes.push_back(fmt::format("the search left out what never changes in the data: {}",
                                       fmt::join(constant, ", ")));
  }

  void after_round(const Draft& best) {
    const Draft before = std::exchange(learner_->draft, best);
    report("searching");
    if (settings_.checkpoint && seconds_since(saved_) > 2) {
      learner_->round_roughly();
      settings_.checkpoint(learner_->text(false, every_), learner_->text(true, every_));
      saved_ = Clock::now();
    }
    learner_->draft = before;
  }

  // Runs `work` on the draft, with a search at the sketch's present numbers.
  template <class Work>
  void with_search(const Table& table, std::span<const Feature* const> sketches, Work work) {
    if (settings_.interrupted() && learner_->size() <= settings_.max_size) return;
    const std::unique_ptr<Scorer> scorer = learner_->scorer(table);
    Draft draft = learner_->draft;
    scorer->calibrate(draft);
    scorer->fit_all(draft, {&table == &working() ? 30U : 5U, 0.05, settings_.interrupted});
    scorer->calibrate(draft);
    while (scorer->outline().size_of(draft.sites) > settings_.max_size) {
      const std::optional<Draft> smaller = pruned(*scorer, draft);
      if (!smaller) throw UserError("the sketch leaves no way to stay within the size limit");
      draft = *smaller;
    }
    Search search({*scorer, learner_->pool(), sketches, settings_, tally_},
                  [this](const Draft& best) { after_round(best); });
    work(search, draft);
    learner_->draft = std::move(draft);
  }

  Stop search() {
    const auto frames = static_cast<double>(working().frames());
    std::vector<const Feature*> sketches;
    if (!settings_.interrupted()) sketches = base_sketches(learner_->pool(), true, most_sketches);
    const auto refit = [&] {
      if (learner_->has_numbers() && !settings_.interrupted()) learner_->refit(working(), 30);
    };
    bool converged = false;
    if (learner_->has_numbers() || learner_->sketch().evidence.empty()) {
      with_search(working(), sketches,
                  [](Search& search, Draft& draft) { draft = search.climb(draft, 1); });
      refit();
      if (!settings_.interrupted()) learner_->weigh_free_run(working());
    }
    with_search(working(), sketches, [&](Search& search, Draft& draft) {
      converged = search.explore(draft, least_work * std::clamp(frames / 12000, 1.0, 2.0));
      draft = search.climb(draft, 2);
    });
    if (part_) {
      refit();
      // On all the data, a window costs a pass of its own.
      std::erase_if(sketches, [](const Feature* feature) { return feature->temporal; });
      with_search(table_, sketches,
                  [](Search& search, Draft& draft) { draft = search.climb(draft, 2); });
    }
    return converged ? Stop::Converged : Stop::WorkDone;
  }

  const Clock::time_point start_ = Clock::now();
  Clock::time_point saved_ = start_;
  const Table& table_;
  const Settings& settings_;
  KernelCache kernels_;
  Tally tally_;
  std::optional<double> every_;
  std::optional<Table> part_;
  std::optional<Learner> learner_;
};

}  // namespace

Synthesis synthesize(const Model& sketch, const Table& table, const Settings& settings) {
  check_learnable(sketch, table, settings);
  return Run(sketch, table, settings).result();
}

}  // namespace pilot
