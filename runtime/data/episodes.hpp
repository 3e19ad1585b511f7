// Sorts rows into episodes, all at once or as they come: whose each row is, and at what pace.
#pragma once

#include <vector>

#include "runtime/data/arrange.hpp"

namespace pilot {

class Sorter {
 public:
  // All three must outlive it.
  Sorter(const Model& model, const Gatherer& gatherer, const Warn& warn)
      : model_(model), gatherer_(gatherer), warn_(warn), arranger_(model) {}

  // Takes all the rows that there are. Throws UserError.
  Table sort(Gathered rows);

  // Takes the next rows of a stream. Until it has seen enough steps to settle the pace, it goes by
  // those so far.
  Batch sort_next(Gathered rows, bool last);
  // Whether the rows so far go back and forth among their episodes.
  bool interleaves() const { return came_back_ || rows_ < 4 * stretches_; }
  void report() const { arranger_.report(warn_); }

 private:
  // What is known of a strand's rows so far.
  struct Progress {
    size_t group = SIZE_MAX;
    double time = missing_value;
    double midnights = 0;   // what they add to a time of day
    bool adjacent = false;  // that time is of the row before
    Steps steps;
  };

  std::vector<RowRun> assign(Gathered& rows);
  size_t strand_for(size_t key, size_t group, double time);
  double after_midnight(const Origin& origin, const Progress& progress, double time) const;
  void read_clock(Table& rows, size_t begin, size_t end);
  void settle_pace(const Warn& warn);
  void check_lengths(const Table& table) const;

  const Model& model_;
  const Gatherer& gatherer_;
  const Warn& warn_;
  Arranger arranger_;
  std::vector<Strand> strands_;
  std::vector<Progress> progress_;  // by strand
  std::vector<size_t> latest_;      // by key: its strand
  size_t key_ = SIZE_MAX;           // of the last row
  size_t rows_ = 0;                 // of its file so far
  size_t stretches_ = 0;            // of rows with one key, likewise
  bool came_back_ = false;
  Steps steps_{100'000};
  std::optional<Pace> pace_;
  bool settled_ = false;
};

}  // namespace pilot
