#include "synth/starter/clocks.hpp"

#include <algorithm>
#include <array>

#include "lang/ir/unit.hpp"

namespace pilot::starter {
namespace {

using Job = Header::Job;

// A clock that counts from 1970 shows its unit by its size, if it lies between 2001 and 2049.
std::string epoch_unit(const Field& field) {
  double year_2001 = 1e9;
  for (const char* unit : {"s", "ms", "us", "ns"}) {
    if (field.least > year_2001 && field.greatest < 2.5 * year_2001) return unit;
    year_2001 *= 1000;
  }
  return {};
}

bool may_be_time(const Field& field) {
  if (field.kind == Field::Kind::Text || !field.says.new_unit.empty()) return false;
  const auto unit = Unit::try_parse(field.says.unit);
  return field.says.unit.empty() || (unit && unit->same_dimension(*Unit::try_parse("s")));
}

// Whether it gains as much in each eighth of the data, for each row or for each unit of the clock.
// A distance or a level that only grows does not.
bool goes_evenly(const Field& field, const Order& order, const Trend& trend, const Field* clock) {
  constexpr size_t parts = 8;
  if (trend.steps < 2 * parts) return false;
  std::array<double, parts> gained{};
  std::array<double, parts> passed{};
  size_t count = 0;
  order.each_step(field.cells, [&](size_t from, size_t to) {
    const size_t part = count++ * parts / trend.steps;
    const double step = step_of(field, from, to);
    const double time = clock != nullptr ? step_of(*clock, from, to) : 1;
    if (step < 0 || step > (clock != nullptr ? 20 : 1.6) * trend.usual || std::isnan(time)) return;
    gained[part] += step;
    passed[part] += time;
  });
  std::ranges::transform(gained, passed, gained.begin(), std::divides());
  return std::ranges::all_of(gained,
                             [&](double pace) { return std::fabs(pace / gained[0] - 1) < 0.02; });
}

// Whether episodes go over the same values, as a time since some event does. A rule can read that,
// while from a time that never comes back it could only learn the data by heart.
bool starts_again(const Field& field, const Order& order) {
  double covered = 0;
  order.each_step(field.cells, [&](size_t from, size_t to) {
    covered += std::max(step_of(field, from, to), 0.0);
  });
  return covered > 1.5 * (field.greatest - field.least);
}

}  // namespace

bool is_surely_time(const Field& field) {
  return field.kind == Field::Kind::Date || field.says.job == Job::Clock ||
         !epoch_unit(field).empty();
}

Fields likely_clocks(const Fields& fields) {
  Fields found;
  std::ranges::copy_if(fields, std::back_inserter(found), [](const Field* field) {
    return may_be_time(*field) && field->runs > 1 && !field->says.is_id &&
           (is_surely_time(*field) || field->says.is_timely);
  });
  // A date alone, or whole seconds beside finer stamps, stand still for long.
  std::ranges::stable_sort(found, {}, [](const Field* field) {
    return std::tuple(2 * field->runs < field->cells.size(), !is_surely_time(*field),
                      clock_unit(*field).empty());
  });
  return found;
}

Field* nameless_clock(const Fields& fields, const Order& order) {
  const auto found = std::ranges::find_if(fields, [&](const Field* field) {
    return field->runs == field->cells.size() && !field->says.is_id &&
           Trend(*field, order).falls == 0 && !is_counter(*field, order) &&
           is_timestamp(*field, order, nullptr);
  });
  return found == fields.end() ? nullptr : *found;
}

std::string clock_unit(const Field& clock) {
  if (!clock.says.unit.empty()) return clock.says.unit;
  if (!clock.says.time_unit.empty()) return clock.says.time_unit;
  return clock.kind == Field::Kind::Date ? "s" : epoch_unit(clock);
}

bool is_timestamp(const Field& field, const Order& order, const Field* clock) {
  if (!may_be_time(field)) return false;
  if (field.kind == Field::Kind::Date) return true;
  // So even rows that are out of order.
  if (field.says.job == Job::Clock && field.says.has("time timestamp stamp") && field.least >= 0 &&
      field.values.size() > few_values)
    return true;
  const Trend trend(field, order);
  if (!trend.climbs()) return false;
  if (is_surely_time(field)) return true;
  if (field.says.is_timely) return !starts_again(field, order) || trend.falls == 0;
  return !starts_again(field, order) &&
         (goes_evenly(field, order, trend, nullptr) ||
          (clock != nullptr && goes_evenly(field, order, trend, clock)));
}

bool is_counter(const Field& field, const Order& order) {
  if (!field.is_number() || !field.whole || !field.says.unit.empty()) return false;
  const Trend trend(field, order);
  if (!trend.climbs()) return false;
  if (field.says.job == Job::Counter) return true;
  // What starts again within an episode may be a timer that the agent goes by.
  return trend.falls == 0 && trend.usual == 1 && 10 * trend.regular >= 9 * trend.rises &&
         (field.values.size() > few_values || (trend.rises == trend.steps && field.least <= 1));
}

}  // namespace pilot::starter
