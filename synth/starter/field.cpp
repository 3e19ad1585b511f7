#include "synth/starter/field.hpp"

#include <algorithm>
#include <unordered_set>

#include "lang/ir/graph.hpp"

namespace pilot::starter {

void Field::describe() {
  present = runs = 0;
  least = infinity;
  greatest = -infinity;
  whole = true;
  std::unordered_set<double> seen;
  double last = missing_value;
  for (const double cell : cells) {
    if (std::isnan(cell)) continue;
    ++present;
    if (cell == last) continue;
    last = cell;
    ++runs;
    least = std::min(least, cell);
    greatest = std::max(greatest, cell);
    whole = whole && cell == std::floor(cell) && std::isfinite(cell);
    if (seen.size() < most_texts) seen.insert(cell);
  }
  values.assign(seen.begin(), seen.end());
  std::ranges::sort(values);
}

Trend::Trend(const Field& field, const Order& order) {
  Series ups;
  order.each_step(field.cells, [&](size_t from, size_t to) {
    const double step = step_of(field, from, to);
    ++steps;
    falls += step < 0 ? 1 : 0;
    if (step > 0) ups.push_back(step);
  });
  rises = ups.size();
  usual = median_of(ups);
  regular =
      std::ranges::count_if(ups, [&](double up) { return std::fabs(up - usual) <= usual / 4; });
}

double step_of(const Field& field, size_t from, size_t to) {
  constexpr double day = 86'400;
  const double step = field.cells[to] - field.cells[from];
  const bool of_day = field.kind == Field::Kind::Date && field.least >= 0 && field.greatest <= day;
  return of_day && step < -day / 2 ? step + day : step;
}

double median_of(Series& values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace pilot::starter
