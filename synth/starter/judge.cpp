#include "synth/starter/judge.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/data/csv/text.hpp"
#include "runtime/data/csv/values.hpp"
#include "synth/starter/clocks.hpp"
#include "synth/starter/episodes.hpp"

namespace pilot::starter {
namespace {

using Job = Header::Job;
using Kind = ColumnSurvey::Kind;

// A setting may differ in each of a few episodes too, but not in each of many.
bool is_id(const Field& field, const Order& order) {
  if (!field.whole) return field.says.is_id && Trend(field, order).changes() == 0;
  const bool of_episodes = field.says.job == Job::Subject || field.says.job == Job::Episode;
  return field.says.is_id || (of_episodes && Trend(field, order).changes() == 0) ||
         (field.says.unit.empty() && order.episodes.size() >= (field.is_number() ? 20 : 5) &&
          names_each(field, order));
}

}  // namespace

std::string why_unreadable(const Field& field) {
  if (field.repeated) return "it stands twice in a file";
  if (!field.everywhere) return "some files lack it";
  if (!std::ranges::all_of(field.texts, csv::is_utf8)) return "its text is not UTF-8";
  return field.present == 0 ? "it is empty" : "";
}

std::string why_misleading(const Field& field, const Order& order, const Field* clock) {
  // A marker holds one value, or nothing.
  if (field.values.size() == 1) return field.present == field.cells.size() ? "it is constant" : "";
  if (is_counter(field, order) && !is_surely_time(field)) return "it is a counter";
  if (is_timestamp(field, order, clock)) {
    const size_t falls = clock == nullptr ? Trend(field, order).falls : 0;
    if (falls == 0) return "it is a timestamp";
    return fmt::format(
        "it is a timestamp, but no clock: it goes back {} time{}. Sort the rows, or name what "
        "marks "
        "episodes with --episode",
        falls, falls == 1 ? "" : "s");
  }
  if (is_id(field, order)) return "it is an id";
  if (field.kind != Kind::Text || field.values.size() <= few_values) return "";
  const auto is_text = [](const std::string& cell) {
    double number = 0;
    return !csv::read_number(cell, number);
  };
  const auto is_fraction = [](const auto& number) {
    return number.first != std::floor(number.first);
  };
  if (const auto odd = std::ranges::find_if(field.texts, is_text);
      odd != field.texts.end() && std::ranges::any_of(field.spellings, is_fraction))
    return fmt::format("among its numbers, {} {}", csv::shown(*odd), csv::why_no_number(*odd));
  if (field.values.size() >= Field::most_texts)
    return fmt::format("it holds more than {} different texts", Field::most_texts - 1);
  return 3 * field.values.size() > field.present ? "its texts seldom repeat" : "";
}

// A few whole numbers may well be codes. Many are if they hold for a while, and then change to any
// other, where a quantity would move to a near one.
bool holds_codes(const Field& field, const Order& order) {
  const size_t count = field.values.size();
  if (!field.whole || !field.says.unit.empty() || count < 3 || count >= Field::most_texts ||
      field.present < 10 * count || field.least < -1)
    return false;
  // Scattered numbers that each come but once or twice are settings.
  if (field.runs < 3 * count && field.greatest - field.least > 2 * static_cast<double>(count))
    return false;
  if (count <= few_values) return true;
  Series ranks = field.cells;
  for (double& cell : ranks) {
    if (!std::isnan(cell))
      cell =
          static_cast<double>(std::ranges::lower_bound(field.values, cell) - field.values.begin());
  }
  Series leaps;
  order.each_step(ranks, [&](size_t from, size_t to) {
    if (ranks[from] != ranks[to]) leaps.push_back(std::fabs(ranks[to] - ranks[from]));
  });
  // By chance the median leap is 0.29 of the count.
  return 2 * field.runs < field.present &&
         (leaps.empty() || median_of(leaps) > 0.2 * static_cast<double>(count));
}

}  // namespace pilot::starter
