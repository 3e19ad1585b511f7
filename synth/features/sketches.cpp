#include "synth/features/sketches.hpp"

#include <algorithm>
#include <bit>

#include "lang/check/statements.hpp"

namespace pilot {
namespace {

// Windows are first tried at powers of four, and then nudged. A short lag must be right at once.
bool is_coarse(const Function& function) {
  return function.frames == 0 || (function.name == "lag" && function.frames < 4) ||
         (std::has_single_bit(function.frames) && std::countr_zero(function.frames) % 2 == 0);
}

void keep_shortest(Features& features, size_t most) {
  std::erase(features, nullptr);
  std::ranges::sort(features, {}, [](const Feature* f) { return std::pair(f->length, f->hash); });
  features.erase(std::unique(features.begin(), features.end()), features.end());
  features.resize(std::min(features.size(), most));
}

// Each function of the feature alone. Its mean absolute step counts as one.
void add_unary(FeaturePool& pool, const Feature* feature, bool over_time, Features& made) {
  const Function* abs = pool.function("abs");
  const Function* delta = pool.function("delta");
  const Feature* step =
      abs != nullptr && delta != nullptr && over_time && abs->arity == 1 && delta->arity == 1
          ? pool.apply(*abs, {pool.apply(*delta, {feature})})
          : nullptr;
  made.push_back(step);
  for (const Function& function : pool.functions()) {
    if (function.arity != 1 || !is_coarse(function) || (function.frames > 0 && !over_time))
      continue;
    made.push_back(pool.apply(function, {feature}));
    if (function.name == "mean") made.push_back(pool.apply(function, {step}));
  }
}

// Each function of the feature and partners, with the feature at each place.
void add_joint(FeaturePool& pool, const Feature* feature, const Features& partners, size_t most,
               Features& made) {
  for (const Function& function : pool.functions()) {
    if (function.arity < 2 || !is_coarse(function)) continue;
    size_t lists = 1;
    for (size_t i = 1; i < function.arity; ++i) lists = std::min(lists * partners.size(), most);
    for (size_t list = 0; list < lists * function.arity; ++list) {
      Features arguments;
      for (size_t i = 0, rest = list / function.arity; i < function.arity; ++i) {
        const bool own = i == list % function.arity;
        arguments.push_back(own ? feature : partners[rest % partners.size()]);
        if (!own) rest /= partners.size();
      }
      made.push_back(pool.apply(function, std::move(arguments)));
    }
  }
}

const Feature* with_argument(FeaturePool& pool, const Feature* feature, size_t i,
                             const Feature* part) {
  Features arguments = feature->arguments;
  arguments[i] = part;
  return pool.apply(*feature->function, std::move(arguments));
}

// What a feature is readily compared with, besides the given ones: the same formula of a like
// column, and the same column on other time scales.
Features relatives(FeaturePool& pool, const Feature* feature) {
  Features made;
  if (feature->arguments.size() != 1) {
    for (const Function& function : pool.functions()) {
      if (function.name == "mean" && is_coarse(function) && feature->function == nullptr)
        made.push_back(pool.apply(function, {feature}));
    }
  } else if (feature->temporal) {
    const Feature* column = feature;
    while (column->arguments.size() == 1) column = column->arguments[0];
    add_unary(pool, column, true, made);
    std::erase_if(made, [&](const Feature* f) {
      return f == nullptr || (f->function->frames != feature->function->frames &&
                              f->function->name != feature->function->name);
    });
  }
  for (const Feature* other : feature->nodes == 2 ? pool.given() : Features()) {
    if (&other->type() == &feature->arguments[0]->type())
      made.push_back(with_argument(pool, feature, 0, other));
  }
  std::erase(made, nullptr);
  return made;
}

// A window over a compound costs a pass over the data for each, so inside one only relatives join.
void add_mutants(FeaturePool& pool, const Feature* feature, bool in_window, size_t most,
                 Features& made) {
  add_unary(pool, feature, !in_window, made);
  if (!in_window) add_joint(pool, feature, pool.given(), most, made);
  const Features kin = relatives(pool, feature);
  if (!in_window) add_joint(pool, feature, kin, most, made);
  if (feature->function == nullptr) {
    // A band: the column, less what is fast in it or what is slow.
    const Function* minus = pool.function("-");
    for (const Feature* smooth : in_window ? kin : Features()) {
      made.push_back(smooth);
      if (minus != nullptr) made.push_back(pool.apply(*minus, {feature, smooth}));
    }
    return;
  }
  const Function& own = *feature->function;
  for (const Function& other : pool.functions()) {
    const bool nudged =
        other.name == own.name && other.frames <= 2 * own.frames && own.frames <= 2 * other.frames;
    if (other.arity == own.arity && (nudged || other.frames == own.frames))
      made.push_back(pool.apply(other, feature->arguments));
  }
  for (size_t i = 0; i < feature->arguments.size(); ++i) {
    const Feature* argument = feature->arguments[i];
    Features parts;
    if (argument->function == nullptr && !in_window) parts = pool.given();
    if (own.arity == 1 || !feature->temporal || argument->function != nullptr) {
      // The terms of a sum or an extreme are changed, but grow only at its top.
      const bool confined =
          in_window || !feature->recipe->pointwise || own.is_associative() || feature->temporal;
      add_mutants(pool, argument, confined, most, parts);
    }
    for (const Feature* part : parts) {
      if (part != nullptr && (own.frames > 0 || !part->temporal || argument->temporal))
        made.push_back(with_argument(pool, feature, i, part));
    }
  }
}

}  // namespace

Features base_sketches(FeaturePool& pool, size_t most, size_t deepen_to) {
  Features made;
  for (const Function& function : pool.functions()) {
    if (function.arity == 0) made.push_back(pool.apply(function, {}));
  }
  for (const Feature* feature : pool.given()) add_unary(pool, feature, true, made);
  // The square of many columns would be too much to make, only to drop it.
  if (pool.given().size() * pool.given().size() <= 2 * most) {
    for (const Feature* feature : pool.given()) add_joint(pool, feature, pool.given(), most, made);
  }
  keep_shortest(made, most);
  Features deeper;
  for (size_t i = 0; i < made.size() && made.size() < deepen_to && deeper.size() < 8 * deepen_to;
       ++i) {
    if (made[i]->temporal) continue;
    add_unary(pool, made[i], false, deeper);
    add_joint(pool, made[i], pool.given(), most, deeper);
  }
  std::erase_if(deeper, [](const Feature* f) { return f == nullptr || f->temporal; });
  keep_shortest(deeper, deepen_to - std::min(deepen_to, made.size()));
  made.insert(made.end(), deeper.begin(), deeper.end());
  made.insert(made.begin(), pool.given().begin(), pool.given().end());
  return made;
}

std::vector<std::string> list_base_sketches(const Program& sketch) {
  const auto lowering = check(sketch);
  const Table no_data;
  FeaturePool pool(*lowering, no_data, {});
  std::vector<std::string> lines;
  for (const Feature* feature : base_sketches(pool, Tuning().shelf_features, 0)) {
    const Expr threshold{.kind = Expr::Kind::Fit, .unit = {feature->type().unit.text()}};
    lines.push_back(
        print(feature->is_flag() ? feature->expr() : call_expr(">", {feature->expr(), threshold})));
  }
  return lines;
}

Features with_function_applied(FeaturePool& pool, const Feature* feature, size_t most) {
  Features made;
  add_mutants(pool, feature, false, most, made);
  std::erase(made, feature);
  keep_shortest(made, most);
  return made;
}

Features with_function_removed(FeaturePool& pool, const Feature* feature) {
  Features made = feature->arguments;
  for (size_t i = 0; i < feature->arguments.size(); ++i) {
    for (const Feature* simpler : with_function_removed(pool, feature->arguments[i]))
      made.push_back(with_argument(pool, feature, i, simpler));
  }
  keep_shortest(made, SIZE_MAX);
  return made;
}

}  // namespace pilot
