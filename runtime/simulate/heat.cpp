#include "runtime/simulate/heat.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace pilot {
namespace {

constexpr double steps_along = 200;  // the canvas's longer side
constexpr double sigma = 2;          // in steps
constexpr size_t reach = 7;
constexpr double even_share = 1e-3;

double sum(const std::vector<double>& cells) { return std::reduce(cells.begin(), cells.end()); }

// Blurs along one axis, whose `count` cells lie `stride` apart. Most cells are empty, so each of
// the others is spread out.
std::vector<double> spread(const std::vector<double>& cells, size_t stride, size_t count) {
  std::array<double, 2 * reach + 1> kernel{};
  for (size_t i = 0; i < kernel.size(); ++i)
    kernel[i] = std::exp(-0.5 * std::pow((static_cast<double>(i) - reach) / sigma, 2));
  std::vector<double> result(cells.size());
  for (size_t cell = 0; cell < cells.size(); ++cell) {
    if (cells[cell] == 0) continue;
    const size_t place = cell / stride % count;
    const size_t line = cell - place * stride;
    for (size_t i = place - std::min(place, reach); i < std::min(count, place + reach + 1); ++i)
      result[line + i * stride] += cells[cell] * kernel[i + reach - place];
  }
  return result;
}

}  // namespace

Heat::Heat(const Box& canvas)
    : canvas_(canvas),
      step_(std::max(canvas.width, canvas.height) / steps_along),
      columns_(static_cast<size_t>(canvas.width / step_) + 2),
      rows_(static_cast<size_t>(canvas.height / step_) + 2),
      cells_(columns_ * rows_) {}

// Visits the four cells round a point, each with its share.
template <class Visit>
void Heat::around(Point point, Visit visit) const {
  point = canvas_.clamp(point);
  const double x = (point.x - canvas_.low().x) / step_;
  const double y = (point.y - canvas_.low().y) / step_;
  const size_t column = std::min(static_cast<size_t>(x), columns_ - 2);
  const size_t row = std::min(static_cast<size_t>(y), rows_ - 2);
  const double right = x - static_cast<double>(column);
  const double down = y - static_cast<double>(row);
  const size_t cell = row * columns_ + column;
  visit(cell, (1 - right) * (1 - down));
  visit(cell + 1, right * (1 - down));
  visit(cell + columns_, (1 - right) * down);
  visit(cell + columns_ + 1, right * down);
}

void Heat::add(Point point) {
  if (std::isunordered(point.x, point.y)) return;
  around(point, [&](size_t cell, double share) { cells_[cell] += share; });
}

void Heat::add(const Heat& other) {
  std::ranges::transform(cells_, other.cells_, cells_.begin(), std::plus());
}

Heat Heat::blurred() const {
  Heat result = *this;
  result.cells_ = spread(spread(cells_, columns_, rows_), 1, columns_);
  if (const double total = sum(result.cells_); total > 0) {
    for (double& cell : result.cells_) cell *= 1 / total;
  }
  return result;
}

double Heat::at(Point point) const {
  double value = 0;
  around(point, [&](size_t cell, double share) { value += cells_[cell] * share; });
  return value;
}

double nss(const Heat& predicted, const Heat& recorded) {
  const std::vector<double>& map = predicted.cells();
  const auto dot = [&](const std::vector<double>& other) {
    return std::transform_reduce(map.begin(), map.end(), other.begin(), 0.0);
  };
  const auto count = static_cast<double>(map.size());
  const double mean = sum(map) / count;
  return (dot(recorded.cells()) / sum(recorded.cells()) - mean) /
         std::sqrt(dot(map) / count - mean * mean);
}

double kl(const Heat& predicted, const Heat& recorded) {
  const double even = even_share / static_cast<double>(predicted.cells().size());
  double total = 0;
  for (size_t cell = 0; cell < recorded.cells().size(); ++cell) {
    const double p = recorded.cells()[cell];
    if (p > 0) total += p * std::log(p / ((1 - even_share) * predicted.cells()[cell] + even));
  }
  return total;
}

}  // namespace pilot
