// A replay on the lattice: what the kinds of inference have in common.
#pragma once

#include <functional>

#include "runtime/eval/parallel.hpp"
#include "runtime/infer/replay.hpp"
#include "runtime/infer/trellis.hpp"

namespace pilot {

class Inference {
 public:
  // All three must outlive it. See Transitions for `least_oldest`.
  Inference(const Model& model, const Table& table, const Replay& replay, Given given,
            size_t least_oldest = 1);

  const Transitions& transitions() const { return transitions_; }
  // As Replay::evidence, if outputs are weighed.
  std::span<const Series> evidence() const { return evidence_; }
  Lattice lattice(std::span<const Episode> episodes) const {
    return {transitions_, columns_, episodes, labels_};
  }
  // Nothing is floored, so it takes wide numbers. Empty where no outputs are weighed.
  Trellis<Wide>::Emit emit() const;

  // Calls `body` with a number and a lattice for each of pieces_of() the table, in parallel.
  void each_piece(const std::function<void(size_t, Lattice&)>& body) const;

 private:
  const Table& table_;
  std::span<const Series> evidence_;
  std::span<const int8_t> labels_;
  std::vector<const double*> columns_;
  Transitions transitions_;
};

// Calls `visit(step, frame)` for each step of the block that has a frame.
void each_frame(const Lattice& lattice, auto visit) {
  for (size_t step = 0; step < lattice.steps.size(); ++step) {
    if (lattice.steps[step] != Lattice::Step::Start) visit(step, size_t{lattice.frames[step]});
  }
}

// viterbi.cpp: sets the likeliest path's beliefs to 1.
void decode(Lattice& lattice, std::span<const Series> evidence, Beliefs& beliefs);

}  // namespace pilot
