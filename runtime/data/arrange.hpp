// Lays rows out as episodes: each recording's together, with its gaps filled in or cut.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "runtime/data/gather.hpp"
#include "runtime/data/pace.hpp"

namespace pilot {

// The rows that follow one another in time: those of one subject, trial or file.
struct Strand {
  std::string name;
  std::string file;
  std::string group;
};

// Some episodes, or what one lot of rows adds to them.
struct Batch {
  struct Part {
    size_t strand = 0;
    size_t before = 0;  // the episode's frames in earlier batches
  };

  Table table;
  std::vector<Part> parts;  // by episode
};

class Arranger {
 public:
  explicit Arranger(const Model& model) : model_(model) {}

  // `runs` say which of the strands each row is on. Those on none are left out. Without a pace
  // there are no gaps.
  Batch arrange(Gathered rows, std::span<const RowRun> runs, std::span<const Strand> strands,
                const std::optional<Pace>& pace);
  // Says what was made of gaps, repeated stamps and empty rows.
  void report(const Warn& warn) const;

 private:
  struct State {
    Ticker ticker;
    std::string name;  // of its latest episode
    size_t frames = 0;
    size_t batch = 0;  // the last that it was in, from 1
    size_t episode = 0;
  };
  struct Tally {
    size_t count = 0;
    std::string first;  // its place
  };
  class Pass;

  const Model& model_;
  std::vector<State> states_;  // by strand
  std::unordered_map<std::string, size_t> names_;
  size_t batches_ = 0;
  size_t last_strand_ = SIZE_MAX;
  std::optional<Pace> pace_;
  Tally short_gaps_;
  Tally long_gaps_;
  Tally repeats_;
  Tally empty_frames_;
  size_t filled_ = 0;
};

// The frames that the exported C makes of the table's rows, by the policy's pace. With no pace, its
// filled frames are rows too.
Table paced(const Model& model, Table rows);

}  // namespace pilot
