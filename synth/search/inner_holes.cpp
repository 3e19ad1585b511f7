#include "synth/search/inner_holes.hpp"

#include <algorithm>
#include <cmath>

#include "lang/check/statements.hpp"
#include "lang/edit/fill.hpp"
#include "runtime/eval/parallel.hpp"
#include "runtime/metrics/figures.hpp"
#include "synth/features/sketches.hpp"
#include "synth/fit/fit.hpp"
#include "synth/fit/start.hpp"

namespace pilot {
namespace {

struct Option {
  Program program;
  double length = 0;
  double score = -infinity;
};

std::vector<Expr> answers_with(const Site& site, const Feature& feature) {
  const Expr value = feature.expr();
  if (site.kind == Site::Kind::Number) {
    if (feature.is_flag()) return {};
    // The search keeps one order of a difference, and here the sign may matter.
    if (!value.is_call("-") || value.args.size() != 2) return {value};
    return {value, call_expr("-", {value.args[1], value.args[0]})};
  }
  if (feature.is_flag()) return {value, call_expr("not", {value})};
  const Expr hole{.kind = Expr::Kind::Fit};
  return {call_expr(">", {value, hole}), call_expr("<", {value, hole})};
}

// The sketch with each answer that keeps it well typed, simplest first.
std::vector<Option> options_for(Lowering& lowering, const Site& site, const Table& table,
                                size_t most, std::vector<double> values, size_t max_size) {
  std::vector<Option> options;
  const auto offer = [&](const Expr& answer, double length) {
    try {
      Program program = parse_revision(lowering.model.program,
                                       fill(lowering.model, {.holes = {{site.key, answer}}}));
      if (compile(program).size() <= max_size) options.push_back({std::move(program), length});
      return true;
    } catch (const UserError&) {
      return false;
    }
  };
  if (site.start) offer(*site.start, 0);
  FeaturePool pool(lowering, table, std::move(values));
  for (const Feature* feature : base_sketches(pool, 10 * most, 10 * most)) {
    if (options.size() >= most) break;
    if (pool.measure(*feature).spread == 0) continue;
    for (const Expr& answer : answers_with(site, *feature)) offer(answer, feature->length);
  }
  if (options.empty())
    throw UserError(site.span,
                    "no feature that varies in the data has the unit that this `??` needs");
  return options;
}

}  // namespace

Program fill_inner_holes(Program sketch, const Table& table, const Settings& settings,
                         Tally& tally) {
  for (;;) {
    const auto lowering = check(sketch);
    const Model& model = lowering->model;
    const auto site = std::ranges::find_if(
        model.sites, [](const Site& s) { return s.kind >= Site::Kind::Certain; });
    if (site == model.sites.end()) return sketch;
    settings.progress({"trying features", tally.candidates, 0});

    const std::optional<Table> part = working_part(table, 4000);
    const Table& sample = part ? *part : table;
    const size_t most = settings.interrupted() ? 1 : site->kind == Site::Kind::Number ? 200 : 60;
    std::vector<Option> options =
        options_for(*lowering, Site(*site), sample, most,
                    first_fit(model, sample, false, settings.interrupted), settings.max_size);
    parallel_for(options.size(), [&](size_t i) {
      if (settings.interrupted()) return;
      const Model trial = compile(options[i].program);
      const std::vector<double> values = first_fit(trial, sample, false, settings.interrupted);
      options[i].score =
          Likelihood(trial, sample, impossible_switch).value(values) - options[i].length;
      ++tally.candidates;
    });
    sketch = std::ranges::max_element(options, {}, &Option::score)->program;
  }
}

}  // namespace pilot
