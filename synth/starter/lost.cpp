// A code is one exact value that stands apart from the measurements.
#include "synth/starter/lost.hpp"

#include <algorithm>
#include <map>

#include "lang/ir/graph.hpp"
#include "runtime/data/csv/text.hpp"

namespace pilot::starter {
namespace {

// Of the finite cells other than these.
std::pair<double, double> range_without(const Field& field, double one, double other) {
  std::pair range(infinity, -infinity);
  for (const double cell : field.cells) {
    if (cell != one && cell != other && std::isfinite(cell))
      range = {std::min(range.first, cell), std::max(range.second, cell)};
  }
  return range;
}

// All nines, a power of ten, or the end of an integer's range.
bool is_conventional(double value) {
  const double size = std::fabs(value);
  const auto is_power = [](double x, double base) {
    return x == std::pow(base, std::round(std::log(x) / std::log(base)));
  };
  return size >= 99 && (is_power(size + 1, 10) || is_power(size, 10) || is_power(size + 1, 2) ||
                        is_power(size, 2));
}

// By its name, it is 0 whenever nothing is going on.
bool may_rest(const Field& field) {
  return field.says.job == Header::Job::Control ||
         field.says.has("speed velocity vel v vx vy twist force power current flow delta dx dy");
}

void mark(Field& field, double code) {
  field.lost_codes.push_back(code);
  std::ranges::replace(field.cells, code, missing_value);
  field.describe();
}

// The names that its other axis may have.
std::vector<std::string> partners_of(const std::string& name) {
  std::vector<std::string> names;
  for (const auto& [own, other] : {std::pair<std::string, std::string>{"x", "y"},
                                   {"longitude", "latitude"},
                                   {"long", "lat"},
                                   {"lon", "lat"},
                                   {"lng", "lat"}}) {
    for (size_t at = name.find(own); at != std::string::npos; at = name.find(own, at + 1))
      names.push_back(std::string(name).replace(at, own.size(), other));
  }
  return names;
}

// Neighbours of any name, which are nearly always moving.
bool are_zero_together(const Field& x, const Field& y) {
  const auto is_zero = [](double cell) { return cell == 0; };
  return 4 * x.runs > 3 * x.present && std::ranges::equal(x.cells, y.cells, {}, is_zero, is_zero);
}

// A point that comes to rest at the origin gets there step by step. One that is lost leaps there.
bool is_lost_at_origin(const Field& x, const Field& y, const Order& order) {
  const auto at_origin = [&](size_t row) { return x.cells[row] == 0 && y.cells[row] == 0; };
  const size_t count = std::ranges::count_if(order.rows, at_origin);
  if (count < 2) return false;
  Series leaps;
  Series steps;
  order.each_step(x.cells, [&](size_t from, size_t to) {
    const double length = std::hypot(step_of(x, from, to), step_of(y, from, to));
    if (length > 0) (at_origin(from) || at_origin(to) ? leaps : steps).push_back(length);
  });
  const auto is_outside = [](const Field& axis) {
    return 20 * static_cast<size_t>(std::ranges::count_if(axis.cells,
                                                          [&](double cell) {
                                                            return axis.greatest > -axis.least
                                                                       ? cell < 0
                                                                       : cell > 0;
                                                          })) <
           axis.present;
  };
  // A stick that springs back to its centre leaps too, but rests there for much of the time.
  return (is_outside(x) || is_outside(y) || 5 * count < x.present) &&
         median_of(leaps) > (is_outside(x) && is_outside(y) ? 2 : 5) * median_of(steps);
}

}  // namespace

void mark_lost_codes(Field& field) {
  if (!field.is_number() || field.values.size() < 3) return;
  const auto [low, high] = range_without(field, field.least, field.greatest);
  const bool measured = field.values.size() > few_values && field.use != Field::Use::Label;
  for (const double end : {field.least, field.greatest}) {
    const double gap = std::max(low - end, end - high) / (high - low);
    const bool repeats = std::ranges::count(field.cells, end) > 1;
    const bool nines = end == -999 || end == -9999 || end == -99999;
    const bool apart = is_conventional(end) ? gap > (repeats ? 1 : 10) : repeats && gap > 20;
    // What is otherwise never below 0.
    const bool minus_one = end == -1 && low >= 0 && repeats && !field.whole;
    if (end != 0 && std::isfinite(end) &&
        (nines ? !measured || gap > 0.1 : measured && (apart || minus_one)))
      mark(field, end);
  }
}

std::vector<std::pair<Field*, Field*>> mark_lost_points(const Fields& fields, const Order& order) {
  Fields axes;
  std::map<std::string, Field*> by_name;
  for (Field* field : fields) {
    if (field->is_number() && field->values.size() > few_values && !may_rest(*field))
      by_name[csv::caseless(field->header)] = axes.emplace_back(field);
  }
  std::vector<std::pair<Field*, Field*>> points;
  const auto try_point = [&](Field* x, Field* y) {
    if (!is_lost_at_origin(*x, *y, order)) return;
    for (size_t row = 0; row < x->cells.size(); ++row) {
      if (x->cells[row] == 0 && y->cells[row] == 0) x->cells[row] = y->cells[row] = missing_value;
    }
    x->describe();
    y->describe();
    points.emplace_back(x, y);
  };
  for (Field* x : axes) {
    for (const std::string& name : partners_of(csv::caseless(x->header))) {
      if (by_name.contains(name)) try_point(x, by_name[name]);
    }
  }
  for (size_t i = 1; i < axes.size(); ++i) {
    if (are_zero_together(*axes[i - 1], *axes[i])) try_point(axes[i - 1], axes[i]);
  }
  return points;
}

void mark_lost_zero(Field& field) {
  if (!field.is_number() || field.least != 0 || field.values.size() <= few_values ||
      may_rest(field))
    return;
  const auto [low, high] = range_without(field, 0, 0);
  const size_t count = std::ranges::count(field.cells, 0);
  if (low > (high - low) / 2 && count > 1 && 4 * count < field.present) mark(field, 0);
}

}  // namespace pilot::starter
