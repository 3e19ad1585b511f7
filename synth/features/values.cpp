#include "synth/features/values.hpp"

#include <algorithm>

#include "runtime/eval/evaluate.hpp"

namespace pilot {

FeatureValues::FeatureValues(const Table& table, std::vector<double> parameters)
    : table_(table),
      parameters_(std::move(parameters)),
      given_(std::max<size_t>(64'000'000, 400 * table.frames())),
      derived_(std::max<size_t>(64'000'000, 120 * table.frames())) {}

std::shared_ptr<const Series> FeatureValues::whole(const Feature& feature) {
  const auto& [graph, roots] = feature.recipe->formula;
  if (feature.function == nullptr && graph[roots[0]].op == Op::Column) {
    return {std::shared_ptr<void>(), &table_.columns[graph[roots[0]].index()]};
  }
  return (feature.function == nullptr ? given_ : derived_).get(&feature, [&] {
    View view(table_);
    std::vector<std::shared_ptr<const Series>> arguments;
    for (const Feature* argument : feature.arguments) {
      view.columns.push_back(arguments.emplace_back(whole(*argument))->data());
    }
    const Formula& formula = feature.recipe->formula;
    return std::move(evaluate(formula.graph, formula.roots, view, parameters_)[0]);
  });
}

const Series& Sample::argument(const Feature& feature) {
  if (const auto found = arguments_.find(&feature); found != arguments_.end()) return found->second;
  Series computed = values(feature);
  return arguments_[&feature] = std::move(computed);
}

Series Sample::values(const Feature& feature) {
  const size_t count = frames_.size();
  if (!feature.recipe->pointwise) {
    const auto whole = source_.whole(feature);
    Series some(count);
    for (size_t i = 0; i < count; ++i) some[i] = (*whole)[frames_[i]];
    return some;
  }
  const auto& [graph, roots] = feature.recipe->formula;
  std::vector<Series> computed(graph.size());
  std::vector<const double*> at(graph.size());
  for (NodeId id = 0; id <= roots[0]; ++id) {
    const Node& node = graph[id];
    if (node.op == Op::Column) {
      at[id] = argument(*feature.arguments[node.index() - feature.recipe->first_argument]).data();
      continue;
    }
    computed[id].assign(count, node.value);
    if (node.op != Op::Const) {
      apply_lanes(node.op, at[node.args[0]], at[node.args[1]], at[node.args[2]],
                  computed[id].data(), count);
    }
    at[id] = computed[id].data();
  }
  return computed[roots[0]].empty() ? Series(at[roots[0]], at[roots[0]] + count)
                                    : std::move(computed[roots[0]]);
}

Floats Sample::standardized(const Feature& feature) {
  const Series raw = values(feature);
  Floats narrow(padded(raw.size()));
  const double centre = feature.centre;
  const double scale = feature.spread > 0 ? 1 / feature.spread : 1;
  constexpr auto most = static_cast<float>(farthest);
  for (size_t i = 0; i < raw.size(); ++i) {
    const auto value = static_cast<float>((raw[i] - centre) * scale);
    narrow[i] = std::min(std::max(value, -most), most);  // NaN passes through
  }
  return narrow;
}

}  // namespace pilot
