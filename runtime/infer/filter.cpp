#include "runtime/infer/filter.hpp"

#include <algorithm>
#include <utility>

#include "runtime/data/pages.hpp"

namespace pilot {
namespace {

// The last frame's prediction was known to be exact, but its belief may have underflowed.
Trellis<Wide>::Checkpoint widened(const Carried& carried) {
  Trellis<Wide>::Checkpoint checkpoint{{.steps = 1, .resumes = true}};
  Wide total;
  for (size_t a = 0; a < carried.evidence.size(); ++a) {
    const Wide weight = Wide(carried.sweep.prediction[a]) * Wide::exp(carried.evidence[a]);
    total += checkpoint.weights.emplace_back(weight);
    checkpoint.mark.ages.push_back({1});
    checkpoint.beliefs.push_back({1.0});
  }
  for (Wide& weight : checkpoint.weights) weight = weight / total;
  return checkpoint;
}

// Goes in doubles as far as they are enough, and gives the frame at which they are not.
size_t sweep(const Inference& inference, Matrices& matrices, const Episode& episode,
             Carried& carried, Beliefs& beliefs) {
  size_t at = episode.begin;
  for (size_t stride = frames_per_piece; at < episode.end && stride > 0;) {
    const Episode part{.begin = at, .end = std::min(at + stride, episode.end)};
    Sweep::Carry carry = carried.sweep;
    if (!infer_by_matrices(inference, matrices, part, Mode::Filter, beliefs, &carry)) {
      stride = part.frames() / 2;
      continue;
    }
    at = part.end;
    carried.sweep = std::move(carry);
    carried.evidence.clear();
    for (const Series& column : inference.evidence()) carried.evidence.push_back(column[at - 1]);
  }
  if (at < episode.end && !carried.evidence.empty()) carried.checkpoint = widened(carried);
  return at;
}

}  // namespace

Beliefs filter(const Model& model, const Table& table, Replay& replay, Mode mode,
               std::span<Carried> carried) {
  Beliefs beliefs{model.actions.size()};
  resize_column(beliefs.p, table.frames() * beliefs.actions);
  const Inference inference(model, table, replay,
                            mode == Mode::Policy ? Given::Nothing : Given::Outputs);
  Averages averages(replay, table.frames());
  const bool aged = replay.reads_any_dwell();
  const auto pieces = pieces_of(table.episodes);
  parallel_for(pieces.size(), [&](size_t piece) {
    Matrices matrices = matrices_of(model, replay);
    for (const Episode& episode : pieces[piece]) {
      Carried fresh;
      Carried& own = carried.empty() ? fresh : carried[&episode - table.episodes.data()];
      Episode rest{.begin = episode.begin, .end = episode.end};
      if (!aged && !own.checkpoint) rest.begin = sweep(inference, matrices, episode, own, beliefs);
      if (rest.frames() == 0) continue;
      Lattice lattice = inference.lattice({&rest, 1});
      const auto follow = [&](auto trellis, auto& checkpoint) {
        for (std::optional next = checkpoint.value_or(trellis.beginning()); next;) {
          next = trellis.forward(*next);
          copy_block(lattice, trellis, beliefs);
          if (aged) averages.add(lattice, trellis);
        }
        checkpoint = trellis.sequel();
      };
      if (inference.evidence().empty()) {
        follow(Trellis<double>(lattice, {}), own.plain_checkpoint);
      } else {
        follow(Trellis<Wide>(lattice, inference.emit()), own.checkpoint);
      }
    }
  });
  averages.finish();
  return beliefs;
}

}  // namespace pilot
