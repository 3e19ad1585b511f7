// A column with what is known of it so far, and the rows of the data as episodes.
#pragma once

#include <cmath>
#include <span>

#include "runtime/data/survey.hpp"
#include "synth/starter/headers.hpp"

namespace pilot::starter {

// More distinct values than this are no longer a few settings or kinds.
inline constexpr size_t few_values = 12;

struct Field : ColumnSurvey {
  // A Leak is left out too, but the user may know better. A Frame marks episodes, groups or time.
  enum class Use { Input, Output, Label, Frame, Leak, LeftOut, Ignored };

  Header says;  // its name is unique
  Use use = Use::Input;
  std::string reason;  // why it is left out
  Series lost_codes;   // such as -999; they are missing in `cells`
  bool is_category = false;

  // Of the present cells, by describe().
  size_t present = 0;
  size_t runs = 0;  // stretches of equal values, in the order of the files
  double least = 0;
  double greatest = 0;
  bool whole = true;  // as the codes of texts are
  Series values;      // the distinct ones in order, up to `most_texts`

  void describe();
  bool is_number() const { return kind == Kind::Number; }
};

using Fields = std::vector<Field*>;

// The rows, episode by episode.
struct Order {
  std::vector<uint32_t> rows;
  std::vector<Episode> episodes;  // stretches of `rows`

  size_t steps() const { return rows.size() - episodes.size(); }

  // Calls `use` with each row that has a cell, and the last one before it in its episode that has.
  void each_step(const Series& cells, auto use) const {
    for (const Episode& episode : episodes) {
      size_t last = SIZE_MAX;
      for (size_t i = episode.begin; i < episode.end; ++i) {
        if (std::isnan(cells[rows[i]])) continue;
        if (last != SIZE_MAX) use(last, size_t{rows[i]});
        last = rows[i];
      }
    }
  }
};

// How a column moves from row to row.
struct Trend {
  size_t steps = 0;
  size_t rises = 0;
  size_t falls = 0;
  double usual = 0;    // the median rise
  size_t regular = 0;  // the rises within a quarter of that

  Trend(const Field& field, const Order& order);
  size_t changes() const { return rises + falls; }
  // As a clock or a counter does, which may now and then start again.
  bool climbs() const { return rises > 5 * falls && rises > 1; }
};

// From one row to another. A time of day goes on past midnight.
double step_of(const Field& field, size_t from, size_t to);

// It reorders the values. 0 if there are none.
double median_of(Series& values);

}  // namespace pilot::starter
