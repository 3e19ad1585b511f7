// The chain written out over (action, age), in logarithms and with no thought for speed.
#pragma once

#include <vector>

#include "runtime/infer/replay.hpp"

namespace pilot::test {

// Random rules that read `dwell`, with episodes for them. Odd seeds have labels on some frames.
struct AgedCase {
  explicit AgedCase(unsigned seed, size_t longest_episode = 14);

  std::string text;
  Model model;
  Table table;
};

class WrittenOut {
 public:
  static constexpr size_t ages = 6;  // no `dwell` of the model may count further

  // With `label_noise` of 1, labels are not read. `leak` is as in Trellis.
  WrittenOut(const Model& model, const Table& table, bool weighs_outputs, double label_noise = 1,
             double leak = 0);

  double log_likelihood = 0;
  std::vector<Series> filtered;  // by frame, then action
  std::vector<Series> smoothed;
  std::vector<Series> before;  // by frame, then action * ages + age - 1; 0 where no rules apply
  Series fired;                // by rule: its expected count
  double best = 0;             // the log-probability of the likeliest path

  double log_probability(const std::vector<size_t>& path) const;

 private:
  using Matrix = std::vector<Series>;

  // The chance that each rule decides, and then that none does.
  Series outcomes(size_t frame, size_t state) const;
  size_t target(size_t state, size_t action) const;
  Matrix moves(const Episode& episode, size_t frame) const;
  Series opening() const;
  void run(const Episode& episode);

  const Model& model_;
  const Table& table_;
  size_t states_;
  double leak_;
  std::vector<std::vector<Series>> chances_;  // by age, rule and frame
  std::vector<Series> evidence_;              // by action, then frame
};

}  // namespace pilot::test
