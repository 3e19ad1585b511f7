#include "synth/features/category.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "lang/check/lowering.hpp"
#include "lang/ir/arithmetic.hpp"
#include "runtime/eval/evaluate.hpp"

namespace pilot {
namespace {

// Keeps the levels that occur, and finds each frame's.
void index_frames(Category& category, Lowering& lowering, const Table& table) {
  const Value value = lowering.lower(category.column, {});
  const Series cells = evaluate(lowering.model.graph, std::array{value.node}, table)[0];
  std::set<double> occurring;
  for (const double cell : cells) {
    if (!std::isnan(cell)) occurring.insert(cell);
  }
  std::map<double, uint32_t> places;
  for (const Expr& level : std::exchange(category.levels, {})) {
    const double code = level.kind == Expr::Kind::Text
                            ? lowering.text_code(*value.column, level.text)
                            : *literal_value(level);
    if (occurring.contains(code) && places.emplace(code, places.size()).second)
      category.levels.push_back(level);
  }
  for (const double cell : cells) {
    const auto place = std::isnan(cell) ? places.end() : places.find(cell);
    category.by_frame.push_back(place == places.end() ? places.size() : place->second);
  }
}

Expr code_expr(double code) {
  return code < 0 ? call_expr("-", {number_expr(-code)}) : number_expr(code);
}

}  // namespace

Expr Category::test(const LevelSet& set) const {
  std::vector parts{column};
  for (const uint32_t level : set) parts.push_back(levels[level]);
  return call_expr(set.size() == 1 ? "==" : "(in)", std::move(parts));
}

std::optional<LevelSet> Category::set_of(const Expr& test) const {
  if (!(test.is_call("==") || test.is_call("(in)")) || test.args[0] != column) return std::nullopt;
  std::set<uint32_t> set;
  for (const Expr& level : std::span(test.args).subspan(1))
    set.insert(std::ranges::find(levels, level) - levels.begin());
  if (set.contains(levels.size())) return std::nullopt;
  return LevelSet(set.begin(), set.end());
}

// The best set of levels that mean nothing gains about 1/π nats for each level, and this asks ln 2.
double Category::length(size_t count) const {
  const auto k = static_cast<double>(count);
  const auto n = static_cast<double>(levels.size());
  return std::log(k * (k + 1)) + log_gamma(n + 1) - log_gamma(k + 1) - log_gamma(n - k + 1);
}

std::vector<Category> categories_of(Lowering& lowering, const Table& table) {
  std::vector<Category> all;
  for (const Expr& feature : std::vector(lowering.model.features)) {
    const bool compares = feature.is_call("==") &&
                          (feature.args[1].kind == Expr::Kind::Text ||
                           (literal_value(feature.args[1]) && feature.args[1].unit.text.empty()));
    const Expr& column = compares ? feature.args[0] : feature;
    const std::optional<size_t> index = lowering.lower(column, {}).column;
    if (!index || table.frames() == 0 || table.columns[*index].empty()) continue;
    auto own = std::ranges::find(all, column, &Category::column);
    if (own == all.end()) own = all.insert(own, {column});
    if (compares) own->levels.push_back(feature.args[1]);
    for (const double code : lowering.model.columns[*index].codes) {
      if (!compares) own->levels.push_back(code_expr(code));
    }
  }
  const auto is_plain = [](const Category& category) { return category.levels.size() < 3; };
  std::erase_if(all, is_plain);
  for (Category& category : all) index_frames(category, lowering, table);
  return all;
}

double Firing::fit() const {
  if (fired < 1e-6 || passed < 1e-6) return 0;
  return -fired * std::log1p(passed / fired) - passed * std::log1p(fired / passed);
}

Partition best_partition(const Category& category, std::span<const Firing> weights,
                         const LevelSet& from, double price) {
  const size_t count = category.levels.size();
  Firing all;
  Firing start;
  for (const Firing& own : weights) all = {all.fired + own.fired, all.passed + own.passed};
  std::vector<bool> listed(count);
  for (const uint32_t level : from) {
    start = {start.fired + weights[level].fired, start.passed + weights[level].passed};
    listed[level] = true;
  }
  // In standard errors, how much more than the others each level fires.
  Series excess(count);
  for (size_t level = 0; level < count; ++level) {
    const Firing& own = weights[level];
    excess[level] = (own.rate() - all.rate()) * std::sqrt(own.fired + own.passed);
  }
  LevelSet order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t level) { return excess[level]; });

  Partition best;
  double most = -infinity;
  LevelSet changed;
  for (int way = 0; way < (from.empty() ? 2 : 4); ++way) {
    const bool leaves = way >= 2;
    const double sign = leaves ? -1 : 1;
    std::ranges::reverse(order);
    Firing inside = start;
    LevelSet moved;
    for (const uint32_t level : order) {
      if (listed[level] != leaves) continue;
      moved.push_back(level);
      const size_t size = leaves ? from.size() - moved.size() : from.size() + moved.size();
      // The shorter side is the one to list.
      if (size == 0 || (!leaves && 2 * size > std::max<size_t>(count, 2))) break;
      inside = {inside.fired + sign * weights[level].fired,
                inside.passed + sign * weights[level].passed};
      const Firing outside{all.fired - inside.fired, all.passed - inside.passed};
      const double gain = inside.fit() + outside.fit() - all.fit();
      if (const double merit = gain - price * category.length(size); merit > most) {
        std::tie(most, changed) = std::pair(merit, moved);
        best = {{}, inside, outside, gain};
      }
    }
  }
  if (changed.empty()) return {};
  std::ranges::sort(changed);
  std::ranges::set_symmetric_difference(from, changed, std::back_inserter(best.set));
  return best;
}

}  // namespace pilot
