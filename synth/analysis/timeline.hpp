// Each episode's actions and values over time, boiled down to as many steps as a picture can show.
#pragma once

#include "synth/analysis/explanation.hpp"

namespace pilot {

class Timelines {
 public:
  struct Span {
    double low = missing_value;
    double high = missing_value;
  };
  struct Strip {
    std::vector<std::vector<int8_t>> actions;  // by track: each step's commonest, or `unlabelled`
    std::vector<std::vector<Span>> values;     // by trace
    std::optional<double> agreement;           // of the rules alone with the first track
  };

  Timelines(const Model& policy, const Table& table, const Explanation& seen);

  // `steps` is from 1 to the episode's frames.
  Strip strip(const Episode& episode, size_t steps) const;

  // The labels and the action given the outputs, as far as there are any, and the rules alone.
  std::vector<std::string> track_names;
  // The first outputs, then what the most used rules measure.
  std::vector<std::string> trace_names;

 private:
  void add_trace(const std::string& name, const Unit& unit, Series values);

  size_t action_count_;
  std::vector<std::vector<int8_t>> tracks_;
  std::vector<Series> traces_;
};

// The places in Explanation::rules, those that fired most first.
std::vector<size_t> busiest_rules(const Explanation& seen);

}  // namespace pilot
