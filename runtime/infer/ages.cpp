#include "runtime/infer/ages.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "runtime/eval/vectors.hpp"
#include "runtime/infer/emissions.hpp"
#include "runtime/infer/inference.hpp"

namespace pilot {
namespace {

// The belief about the action's age when a step's rules are tried; empty if it cannot be left.
template <class Number>
std::span<const Number> left_on(const Lattice& lattice, const Trellis<Number>& trellis,
                                size_t action, size_t step) {
  const Lattice::Aging aging = lattice.aging(action, step);
  if (is_zero(trellis.weights[step * lattice.states.size() + action])) return {};
  return std::span(trellis.beliefs[action]).subspan(aging.lane, aging.count);
}

template <class Number>
Number total_of(std::span<const Number> parts) {
  return sum_of(parts.size(), [&](size_t i) { return parts[i]; });
}

}  // namespace

MedianAges median_ages(const Model& model, const Table& table, std::span<const double> parameters,
                       double label_noise, size_t cap) {
  const size_t actions = model.actions.size();
  const Replay replayed = replay(model, table, parameters);
  std::vector<const double*> evidence;
  for (const Series& column : replayed.evidence) evidence.push_back(column.data());
  Emissions emissions(actions, table.frames());
  emissions.set(0, table.frames(), evidence, table.labels.empty() ? nullptr : table.labels.data(),
                label_noise);
  const auto emit = [&](size_t t, double* out) {
    std::copy_n(&emissions.ratios[t * actions], actions, out);
  };

  MedianAges result{std::vector(actions, Series(table.frames(), 1)), Series(table.frames(), 1)};
  const Given given = label_noise > 0 ? Given::Outputs : Given::OutputsAndLabels;
  Inference(model, table, replayed, given, cap).each_piece([&](size_t, Lattice& lattice) {
    Trellis<double> trellis(lattice, emit, impossible_switch);
    const auto find = [&](size_t step, size_t t) {
      double most = 0;
      for (size_t a = 0; a < actions; ++a) {
        const std::span<const double> belief = left_on(lattice, trellis, a, step);
        const double total = total_of(belief);
        if (total == 0) continue;
        size_t i = 0;
        for (double below = belief[0]; below < total / 2;) below += belief[++i];
        const size_t age = lattice.states[a].ages[lattice.states[a].starts[step] + i];
        result.by_action[a][t] = static_cast<double>(std::min(age, cap));
        const double weight = trellis.weights[step * actions + a];
        if (weight > most) result.likeliest[t] = result.by_action[a][t];
        most = std::max(most, weight);
      }
    };
    trellis.filter([&] { each_frame(lattice, find); });
  });
  return result;
}

struct AgeBeliefs::Kept {
  struct Block {
    std::span<const Episode> piece;
    Trellis<Wide>::Checkpoint checkpoint;
  };

  Kept(const Model& model, const Table& table, Replay replayed)
      : replay(std::move(replayed)), inference(model, table, replay, Given::Outputs) {
    const auto pieces = pieces_of(table.episodes);
    std::vector<std::map<size_t, Block>> parts(pieces.size());
    inference.each_piece([&](size_t piece, Lattice& lattice) {
      Trellis<Wide> trellis(lattice, inference.emit());
      for (std::optional next = trellis.beginning(); next;) {
        Block block{pieces[piece], std::move(*next)};
        next = trellis.forward(block.checkpoint);
        parts[piece][lattice.frames[0]] = std::move(block);
      }
    });
    for (auto& part : parts) blocks.merge(part);
  }

  Replay replay;
  Inference inference;
  std::map<size_t, Block> blocks;  // by first frame
};

AgeBeliefs::AgeBeliefs(const Model& model, const Table& table, Replay replay)
    : kept_(std::make_shared<const Kept>(model, table, std::move(replay))) {}

std::vector<Series> AgeBeliefs::before(size_t frame) const {
  const Kept::Block& block = std::prev(kept_->blocks.upper_bound(frame))->second;
  Lattice lattice = kept_->inference.lattice(block.piece);
  Trellis<Wide> trellis(lattice, kept_->inference.emit());
  trellis.forward(block.checkpoint);
  const auto step = static_cast<size_t>(std::ranges::upper_bound(lattice.frames, frame) -
                                        lattice.frames.begin()) -
                    1;
  std::vector<Series> result(lattice.states.size());
  for (size_t a = 0; a < result.size(); ++a) {
    const std::span<const Wide> belief = left_on(lattice, trellis, a, step);
    const Wide total = total_of(belief);
    for (size_t i = 0; i < belief.size() && !total.is_zero(); ++i) {
      result[a].resize(lattice.states[a].ages[lattice.states[a].starts[step] + i]);
      result[a].back() = (belief[i] / total).value();
    }
  }
  return result;
}

Averages::Averages(Replay& replay, size_t frames)
    : replay_(replay), fires_(replay_.fires.size()), passes_(fires_.size()) {
  for (size_t r = 0; r < fires_.size(); ++r) {
    for (size_t t = 0; t < frames && replay_.reads_dwell[r]; ++t) {
      fires_[r].push_back(replay_.fires[r][t]);
      passes_[r].push_back(replay_.passes[r][t]);
    }
  }
}

template <class Number>
void Averages::add(const Lattice& lattice, const Trellis<Number>& trellis) {
  std::vector<Number> asked;
  each_frame(lattice, [&](size_t step, size_t t) {
    for (size_t a = 0; a < lattice.states.size(); ++a) {
      const Transitions::Exits& exits = lattice.rules.exits[a];
      const std::span<const Number> belief = left_on(lattice, trellis, a, step);
      if (belief.empty() || exits.oldest == 1) continue;
      asked.assign(belief.begin(), belief.end());
      const size_t lane = lattice.states[a].starts[step];
      size_t end = exits.first_rule + exits.targets.size();
      while (end > exits.first_rule && !replay_.reads_dwell[end - 1]) --end;
      for (size_t r = exits.first_rule; r < end; ++r) {
        const Number fired =
            sum_of(asked.size(), [&](size_t i) { return asked[i] * lattice.fires[r][lane + i]; });
        for (size_t i = 0; i < asked.size(); ++i) asked[i] = asked[i] * lattice.passes[r][lane + i];
        const Number passed = total_of<Number>(asked);
        if (!replay_.reads_dwell[r] || is_zero(fired + passed)) continue;
        fires_[r][t] = value_of(fired / (fired + passed));
        passes_[r][t] = value_of(passed / (fired + passed));
      }
    }
  });
}

template void Averages::add(const Lattice&, const Trellis<double>&);
template void Averages::add(const Lattice&, const Trellis<Wide>&);

void Averages::finish() {
  for (size_t r = 0; r < fires_.size(); ++r) {
    if (!replay_.reads_dwell[r]) continue;
    replay_.fires[r] = Track(std::move(fires_[r]));
    replay_.passes[r] = Track(std::move(passes_[r]));
  }
}

Replay averaged(const Model& model, const Table& table, Replay replay, Given given) {
  if (!replay.reads_any_dwell()) return replay;
  const Inference inference(model, table, replay, given);
  Averages averages(replay, table.frames());
  inference.each_piece([&](size_t, Lattice& lattice) {
    Trellis<Wide> trellis(lattice, inference.emit());
    trellis.filter([&] { averages.add(lattice, trellis); });
  });
  averages.finish();
  return replay;
}

}  // namespace pilot
