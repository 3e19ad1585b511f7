#include "synth/features/values.hpp"

#include <algorithm>
#include <numeric>

#include "runtime/eval/evaluate.hpp"

namespace pilot {
namespace {

// The log-odds of a test for some levels, on each of these frames.
Series membership(const Feature& feature, std::span<const uint32_t> frames) {
  Series by_level(feature.category->levels.size() + 1, -infinity);
  for (const uint32_t level : feature.levels) by_level[level] = infinity;
  Series values;
  values.reserve(frames.size());
  for (const size_t t : frames) values.push_back(by_level[feature.category->by_frame[t]]);
  return values;
}

}  // namespace

void FeatureValues::update(std::vector<double> parameters, MedianAges ages) {
  ages_ = std::move(ages);
  parameters_ = std::move(parameters);
  columns_.clear();
}

template <class Use>
auto FeatureValues::with_arguments(const Feature& feature, Use use) {
  View view(table_);
  view.ages = ages_.likeliest.empty() ? nullptr : ages_.likeliest.data();
  std::vector<std::shared_ptr<const Series>> arguments;
  for (const Feature* argument : feature.arguments)
    view.columns.push_back(arguments.emplace_back(whole(*argument))->data());
  return use(feature.recipe->formula, view);
}

std::shared_ptr<const Series> FeatureValues::whole(const Feature& feature) {
  const Node& root = feature.recipe->formula.graph[feature.recipe->formula.roots[0]];
  if (feature.function == nullptr && root.op == Op::Column)
    return {std::shared_ptr<void>(), &table_.columns[root.index()]};
  return columns_.get(&feature, [&] {
    if (feature.category != nullptr) {
      std::vector<uint32_t> frames(table_.frames());
      std::iota(frames.begin(), frames.end(), 0);
      return membership(feature, frames);
    }
    return with_arguments(feature, [&](const Formula& formula, const View& view) {
      return std::move(evaluate(formula.graph, formula.roots, view, parameters_)[0]);
    });
  });
}

Series FeatureValues::leaving(const Feature& feature, size_t action) {
  return with_arguments(feature, [&](const Formula& formula, View view) {
    view.ages = ages_.by_action[action].data();
    return std::move(evaluate(formula.graph, formula.roots, view, parameters_)[0]);
  });
}

Series FeatureValues::some(const Feature& feature, std::span<const uint32_t> frames) {
  Series values(frames.size());
  const BlockSink pick = [&](size_t, size_t begin, size_t count, auto roots) {
    for (auto i = static_cast<size_t>(std::ranges::lower_bound(frames, begin) - frames.begin());
         i < frames.size() && frames[i] < begin + count; ++i)
      values[i] = roots[0][frames[i] - begin];
  };
  with_arguments(feature, [&](const Formula& formula, const View& view) {
    evaluate_blocks(formula.graph, formula.roots, view, parameters_, pick);
  });
  return values;
}

std::shared_ptr<const Series> Sample::values(const Feature& feature) {
  return columns_.get(&feature, [&] {
    if (feature.recipe->pointwise || feature.category != nullptr) return compute(feature);
    const auto whole = source_.whole(feature);
    Series some(frames_.size());
    for (size_t i = 0; i < some.size(); ++i) some[i] = (*whole)[frames_[i]];
    return some;
  });
}

Series Sample::compute(const Feature& feature) {
  if (feature.category != nullptr) return membership(feature, frames_);
  const Recipe& recipe = *feature.recipe;
  if (!recipe.pointwise) return source_.some(feature, frames_);
  const Episode all{.end = frames_.size()};
  View view(std::vector<const double*>(recipe.first_argument), {&all, 1});
  std::vector<std::shared_ptr<const Series>> arguments;
  for (const Feature* argument : feature.arguments)
    view.columns.push_back(arguments.emplace_back(values(*argument))->data());
  return std::move(evaluate(recipe.formula.graph, recipe.formula.roots, view)[0]);
}

Floats standardized(const Feature& feature, const Series& values,
                    std::span<const uint32_t> places) {
  Floats narrow(padded(places.size()));
  const double centre = feature.scale.centre;
  const double scale = feature.scale.spread > 0 ? 1 / feature.scale.spread : 1;
  constexpr auto most = static_cast<float>(farthest);
  for (size_t i = 0; i < places.size(); ++i) {
    const auto value = static_cast<float>((values[places[i]] - centre) * scale);
    narrow[i] = std::min(std::max(value, -most), most);  // NaN passes through
  }
  return narrow;
}

}  // namespace pilot
