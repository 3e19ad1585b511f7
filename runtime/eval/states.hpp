// Formulas that read `dwell`, on the (frame, age) states that an action may be in.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "runtime/eval/machine.hpp"

namespace pilot {

// The ages that one action may have, in rows. A state's lane is its place in `ages`.
struct AgeRows {
  std::vector<uint16_t> ages;       // rising within a row
  std::vector<uint32_t> starts{0};  // by row, and then the end

  size_t count(size_t row) const { return starts[row + 1] - starts[row]; }
};

// What does not read `dwell` is worked out once a frame, what reads nothing else once an age, and
// only the rest for each state.
class StateFormula {
 public:
  // Takes the roots on some lanes. `ends` parts them by row, counting from `lane`.
  using Sink = std::function<void(size_t lane, std::span<const uint32_t> ends,
                                  std::span<const double* const> roots)>;

  // The graph must be pointwise. Its first `frame_columns` columns go by frame, the rest by lane.
  StateFormula(const Graph& graph, std::span<const NodeId> roots,
               std::span<const double> parameters, size_t frame_columns, size_t oldest);

  // On the first rows, for each of which `frames` gives the frame.
  void evaluate(const AgeRows& rows, std::span<const uint32_t> frames,
                std::span<const double* const> columns, const Sink& sink) const;

 private:
  std::vector<Series> on_frames(std::span<const uint32_t> frames,
                                std::span<const double* const> columns) const;

  std::vector<size_t> frame_inputs_;  // the columns that `by_frame_` reads
  std::vector<size_t> lane_inputs_;
  Schedule by_frame_;
  std::vector<Series> by_age_;
  Schedule by_state_;  // it reads the results of those two, and then the lanes' inputs
};

}  // namespace pilot
