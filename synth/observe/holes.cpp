#include "synth/observe/holes.hpp"

#include <algorithm>

#include "lang/check/statements.hpp"
#include "runtime/eval/parallel.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/fit/optimum.hpp"
#include "synth/fit/start.hpp"
#include "synth/fit/tuning.hpp"
#include "synth/objective/likelihood.hpp"
#include "synth/observe/features.hpp"
#include "synth/observe/law_search.hpp"

namespace pilot {
namespace {

// The same sketch with its laws fitted once and for all, unless a site stands in them.
Model with_laws_fixed(const Model& sketch, const Table& table, const Settings& settings) {
  const std::vector<size_t> observed = parameters_in(sketch.graph, sketch.evidence);
  const auto is_observed = [&](const Site& site) {
    return std::ranges::binary_search(observed, site.parameter);
  };
  if (observed.empty() || std::ranges::any_of(sketch.sites, is_observed)) return sketch;
  const std::vector<double> values = first_fit(sketch, table, true, settings.interrupted);
  return compile(with_law_numbers(sketch, values, false));
}

const Site* first_inner(const Model& sketch) {
  const auto site = std::ranges::find_if(
      sketch.sites, [](const Site& one) { return one.kind >= Site::Kind::Certain; });
  return site == sketch.sites.end() ? nullptr : &*site;
}

// A hole that the rules read changes which switches are likely, so it takes the exact likelihood.
Program with_one_filled(Lowering& lowering, const Table& whole, const Settings& settings,
                        Tally& tally) {
  const std::optional<Table> part = working_part(whole, fit_tuning.frames / 3);
  const Table& table = part ? *part : whole;
  const Model sketch = lowering.model;
  const Site& site = *first_inner(sketch);
  const size_t most = settings.interrupted()            ? 1
                      : site.kind == Site::Kind::Number ? fit_tuning.features
                                                        : fit_tuning.features / 3;
  const std::vector<Option> options =
      feature_options(lowering, site, table, most, settings.max_size);
  const auto filled = [](const Model& model, const Option& option) {
    Draft draft(model);
    draft.answers[first_inner(model)->key] = option.text;
    return draft.program();
  };
  const Model fixed = with_laws_fixed(sketch, table, settings);
  Series scores(options.size(), -infinity);
  parallel_for(options.size(), [&](size_t i) {
    if (settings.interrupted()) return;
    const Model trial = compile(filled(fixed, options[i]));
    const std::vector<double> values = first_fit(trial, table, false, settings.interrupted);
    scores[i] = Likelihood(trial, table, impossible_switch).value(values) - options[i].length;
    ++tally.candidates;
  });
  return filled(sketch, options[std::ranges::max_element(scores) - scores.begin()]);
}

Program with_laws_filled(Lowering& lowering, const Table& whole, const Settings& settings,
                         Tally& tally) {
  const auto search = [&](size_t frames, auto run) {
    const std::optional<Table> part = working_part(whole, frames);
    return run(LawSearch(lowering, whole, part ? *part : whole, settings, tally));
  };
  LawSearch::Result found =
      search(fit_tuning.frames, [](const LawSearch& few) { return few.run(); });
  // A slight pull adds up over many frames ahead, but it takes many frames to see.
  if (whole.frames() > fit_tuning.frames && !settings.interrupted()) {
    found = search(fit_tuning.revised_frames,
                   [&](const LawSearch& many) { return many.revise(std::move(found)); });
  }
  return with_law_numbers(found.model, found.hmm.values, true);
}

}  // namespace

Program fill_inner_holes(Program sketch, const Table& table, const Settings& settings,
                         Tally& tally) {
  for (;;) {
    const auto lowering = check(sketch);
    const Model& model = lowering->model;
    if (first_inner(model) == nullptr) return sketch;
    const bool laws =
        std::ranges::any_of(model.sites, [&](const Site& site) { return is_in_laws(model, site); });
    settings.progress({laws ? "choosing distributions" : "trying features", tally.candidates, 0});
    sketch = (laws ? with_laws_filled : with_one_filled)(*lowering, table, settings, tally);
  }
}

}  // namespace pilot
