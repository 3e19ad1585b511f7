#include "synth/search/stages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "synth/features/sketches.hpp"
#include "synth/search/prune.hpp"
#include "synth/search/readings.hpp"

namespace pilot {
namespace {

using Clock = std::chrono::steady_clock;

class Run {
 public:
  Run(const Program& sketch, const Table& table, const Settings& settings, Tally& tally)
      : table_(table),
        settings_(settings),
        kernels_(settings.compiler, settings.cache_kernels),
        tally_(tally) {
    settings.progress({"fitting numbers", tally_.candidates, 0});
    learner_.emplace(sketch, table, settings, kernels_);
  }

  Synthesis result() {
    Synthesis result;
    if (!learner_->sketch().sites.empty()) {
      result.stop = search() ? Stop::Converged : Stop::WorkDone;
      result.score = learner_->candidate.score();
      describe_features(result);
    }
    if (!settings_.interrupted() && !learner_->sketch().is_policy()) {
      settings_.progress({"final fit", tally_.candidates, learner_->size()});
      for (std::string& note : learner_->finish()) result.notes.push_back(std::move(note));
    }
    if (settings_.interrupted()) result.stop = Stop::Interrupted;
    result.reading = learner_->reading;
    if (result.reading.label_noise > 0) {
      result.notes.push_back(fmt::format(
          "about {:.2g} % of the labels stand alone and seem wrong; the rules do not explain them, "
          "though the total log-likelihood counts them",
          100 * result.reading.label_noise));
    }
    result.text = learner_->text(learner_->candidate, false);
    result.policy = compile_policy(parse_revision(learner_->sketch().program, result.text));
    result.parameters = learner_->fitted_numbers(true);
    result.observed_parameters = learner_->fitted_numbers(false);

    result.candidates = tally_.candidates;
    result.screened = tally_.screened;
    std::ranges::copy(tally_.tried, result.tried.begin());
    std::ranges::copy(tally_.accepted, result.accepted.begin());
    result.kernels = kernels_.compiled();
    result.compile_seconds = kernels_.compile_seconds();
    return result;
  }

 private:
  void describe_features(Synthesis& result) {
    std::vector<std::string> constant;
    for (const Expr& feature : std::vector(learner_->sketch().features)) {
      const Feature& own = *learner_->pool().adopt(feature);
      const std::string name = print(own.set_length > 0 ? own.category->column : feature);
      if (result.features.empty() || result.features.back() != name)
        result.features.push_back(name);
      if (own.scale.spread == 0) constant.push_back(print(feature));
    }
    if (constant.empty()) return;
    result.notes.push_back(fmt::format("the search left out what never changes in the data: {}",
                                       fmt::join(constant, ", ")));
  }

  void after_round(const Candidate& best) {
    settings_.progress({"searching", tally_.candidates, learner_->size()});
    if (!settings_.checkpoint || Clock::now() - saved_ < std::chrono::seconds(2)) return;
    settings_.checkpoint(learner_->text(best, false), learner_->text(best, true));
    saved_ = Clock::now();
  }

  // Calls `use` with a search by this reading, and counts its work.
  template <class Use>
  void with_search(Reading reading, Use use) {
    const std::unique_ptr<Scorer> scorer = learner_->scorer(reading, settings_.tuning);
    // A policy on its own would have other ages than the labels give, so modes do without them.
    Features sketches = sketches_;
    if (reading.modes) std::erase_if(sketches, std::mem_fn(&Feature::reads_dwell));
    Search search({*scorer, learner_->pool(), settings_, tally_}, std::move(sketches),
                  [this](const Candidate& best) { after_round(best); });
    use(search, *scorer);
    work_ += static_cast<double>(scorer->work);
  }

  void keep_size_limit() {
    if (learner_->size() <= settings_.max_size) return;
    const std::unique_ptr<Scorer> scorer = learner_->scorer(learner_->reading, settings_.tuning);
    while (learner_->size() > settings_.max_size) {
      const std::optional<Candidate> smaller = pruned(*scorer, learner_->candidate);
      if (!smaller) throw UserError("the sketch leaves no way to stay within the size limit");
      learner_->candidate = *smaller;
    }
  }

  Effort effort() const {
    return {2 * settings_.tuning.evaluations, settings_.tuning.tolerance, settings_.interrupted};
  }

  bool is_large() const {
    return table_.frames() > settings_.tuning.panel_frames &&
           learner_->size() >
               std::max(settings_.tuning.handful / 2, learner_->sketch().actions.size());
  }

  bool may_be_modes() {
    const Model& sketch = learner_->sketch();
    return sketch.evidence.empty() && !learner_->names_dwell() &&
           labels_foretell_inputs(learner_->pool(), sketch.actions.size(), settings_.tuning) &&
           learner_->figures(learner_->candidate).overall_kappa.value_or(1) < 0.99;
  }

  // A first policy of modes, if the labels are to be read so.
  std::optional<Candidate> find_modes(double first_score) {
    const bool asked = settings_.modes == true;
    if (settings_.modes ? !asked : !may_be_modes()) return std::nullopt;
    std::optional<Candidate> found = learner_->candidate;
    with_search({.modes = true}, [&](Search& search, Scorer& scorer) {
      search.restart(*found);
      search.climb(*found);
      if (settings_.interrupted() ||
          !(asked || prefers_modes(*learner_, *found, first_score, scorer, effort())))
        found.reset();
    });
    return found;
  }

  // Gives whether it converged.
  bool search() {
    keep_size_limit();
    if (settings_.interrupted()) return false;
    const Tuning& tuning = settings_.tuning;
    // The fewer the frames, the more features a screen can afford.
    const size_t rows = std::clamp(table_.frames(), tuning.screened_rows(), tuning.panel_frames);
    sketches_ = base_sketches(learner_->pool(), tuning.shelf_features,
                              tuning.shelf_features * tuning.screened_rows() / rows);
    Candidate& candidate = learner_->candidate;
    learner_->calibrate();
    const double first_score = candidate.score();
    with_search(learner_->reading, [&](Search& search, Scorer&) { search.climb(candidate); });
    if (settings_.interrupted()) return false;
    learner_->refit();
    learner_->calibrate();
    const double first_climb = work_;
    const std::optional<Candidate> modes = find_modes(first_score);
    if (settings_.interrupted()) return false;

    // With labels there is less to explore: a wrong rule cannot change which action a frame is in.
    const double work = learner_->sketch().evidence.empty() ? 0.4 * tuning.work : tuning.work;
    bool converged = false;
    if (modes) learner_->reading = {.modes = true};
    with_search(learner_->reading, [&](Search& search, Scorer& scorer) {
      scorer.fit_all(candidate, effort());
      if (modes) {
        Candidate other = std::exchange(candidate, *modes);
        if (!other.reads_dwell() && other.score() > candidate.score())
          search.climb(candidate = other);
        converged = search.explore(candidate, work_ - first_climb, work);
      } else {
        // A large policy is made of slight effects, which one panel of frames may miss.
        for (int again = 0; again < 2 && is_large(); ++again) search.climb(candidate);
        const double spent = work_ + static_cast<double>(scorer.work);
        converged = search.explore(candidate, spent, work - spent);
      }
    });
    return converged;
  }

  Clock::time_point saved_ = Clock::now();
  const Table& table_;
  const Settings& settings_;
  KernelCache kernels_;
  Tally& tally_;
  std::optional<Learner> learner_;
  Features sketches_;
  double work_ = 0;
};

}  // namespace

Synthesis learn_rules(const Program& sketch, const Table& table, const Settings& settings,
                      Tally& tally) {
  return Run(sketch, table, settings, tally).result();
}

}  // namespace pilot
