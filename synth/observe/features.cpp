#include "synth/observe/features.hpp"

#include "synth/features/sketches.hpp"
#include "synth/fit/domain.hpp"
#include "synth/observe/draft.hpp"

namespace pilot {
namespace {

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

}  // namespace

std::vector<Option> feature_options(Lowering& lowering, const Site& site, const Table& table,
                                    size_t most, size_t max_size) {
  const Model sketch = lowering.model;
  std::vector<Option> options;
  const auto offer = [&](const Expr& answer, double length) {
    Draft draft(sketch);
    draft.answers[site.key] = print(answer);
    try {
      if (compile(draft.program()).size() > max_size) return false;
    } catch (const UserError&) {
      return false;
    }
    options.push_back({print(answer), length});
    return true;
  };
  if (site.start) offer(*site.start, 0);
  FeaturePool pool(lowering, table, first_guess(sketch, table));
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

}  // namespace pilot
