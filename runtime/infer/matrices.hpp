// Rules that do not read `dwell` as transition matrices, worked out a chunk of frames at a time.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "runtime/data/table.hpp"
#include "runtime/infer/transition.hpp"

namespace pilot {

// The constant rules at the end of an action's list, such as those of a catch-all, are one row of a
// matrix for all frames. Only the rules before them, the leading ones, cost anything a frame.
class Matrices {
 public:
  static constexpr size_t chunk = 128;
  static constexpr size_t small = 4;  // up to this many actions, `whole` is filled in

  // A number for each frame of a chunk. The spare room spreads strips over the cache's sets.
  struct alignas(64) Strip : std::array<double, chunk + 8> {};

  Matrices(size_t action_count, std::span<const Edge<double>> edges, double leak_chance);

  void load(size_t frame, size_t count);

  // Adds to the edges' `fired` and `passed` for the loaded frames. `before` is the belief that the
  // rules were tried on and `worth` that of each action after them.
  void credit(size_t frame, size_t count, std::span<const Strip> before,
              std::span<const Strip> worth);
  // Adds what credit() has gathered for the constant rules.
  void settle();

  size_t actions;
  size_t width;  // of a row of `rest`: the actions, rounded up to whole vectors
  double leak;
  std::vector<Edge<double>> leading;
  bool switches_at_rest = false;  // if not, `rest` is the identity
  Series rest;                    // by action: where what passes its leading rules goes
  Series rest_transposed;
  std::vector<Strip> shares;  // by leading rule: the probability that it decides; not with `whole`
  std::vector<const double*> reach;  // by action: that none of its leading rules does
  std::vector<Strip> whole;  // by pair of actions: that one follows the other, with the leak

 private:
  const double* on_frames(const Edge<double>& edge, const double* values, size_t frame,
                          size_t place);

  std::vector<std::vector<Edge<double>>> trailing_;  // by action
  std::vector<Strip> passed_;                        // by leading rule: that it is tried and passes
  std::vector<const double*> asked_;                 // by leading rule: that it is tried
  Series moves_;              // as `rest`: the expected number, divided by its entry there
  std::vector<Strip> later_;  // by action: the worth of getting past the rule at hand
  Strip ones_;
  std::array<Strip, 4> scratch_;
  bool loaded_ = false;
};

}  // namespace pilot
