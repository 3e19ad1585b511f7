// A replay on the lattice: what the kinds of inference have in common.
#pragma once

#include <functional>

#include "runtime/eval/parallel.hpp"
#include "runtime/infer/replay.hpp"
#include "runtime/infer/sweep.hpp"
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

template <class Number>
void copy_block(const Lattice& lattice, const Trellis<Number>& trellis, Beliefs& beliefs) {
  each_frame(lattice, [&](size_t step, size_t t) {
    std::copy_n(&trellis.probabilities[step * beliefs.actions], beliefs.actions,
                &beliefs.p[t * beliefs.actions]);
    if (!beliefs.log_likelihood.empty()) beliefs.log_likelihood[t] = trellis.log_likelihoods[step];
  });
}

// infer.cpp: for rules that do not read `dwell`. The second gives whether doubles were enough.
Matrices matrices_of(const Model& model, const Replay& replay);
bool infer_by_matrices(const Inference& inference, Matrices& matrices, const Episode& episode,
                       Mode mode, Beliefs& beliefs, Sweep::Carry* carry = nullptr);

// ages.cpp: works out averaged(), a filtered block at a time.
class Averages {
 public:
  Averages(Replay& replay, size_t frames);

  // Several threads may add blocks of different frames.
  template <class Number>
  void add(const Lattice& lattice, const Trellis<Number>& trellis);
  // Puts them into the replay.
  void finish();

 private:
  Replay& replay_;
  std::vector<Series> fires_;  // by rule; empty for one that does not read `dwell`
  std::vector<Series> passes_;
};

// viterbi.cpp: sets the likeliest path's beliefs to 1.
void decode(Lattice& lattice, std::span<const Series> evidence, Beliefs& beliefs);

}  // namespace pilot
