// Exact inference for what users see. Nothing is floored, so where doubles are not enough it
// runs in wide numbers.
#include <algorithm>
#include <numeric>
#include <utility>

#include "runtime/eval/vectors.hpp"
#include "runtime/infer/emissions.hpp"
#include "runtime/infer/inference.hpp"
#include "runtime/infer/sweep.hpp"
#include "runtime/metrics/figures.hpp"

namespace pilot {
namespace {

// What one piece of the table adds to a Hindsight.
struct Counts {
  std::vector<Hindsight::Count> by_rule;
  std::vector<std::vector<Hindsight::Count>> by_age;  // by statement
  size_t impossible_switches = 0;
};

// What the rules did in a smoothed block.
void count_block(const Model& model, const Lattice& lattice, const Trellis<Wide>& trellis,
                 Hindsight& result, Counts& counts) {
  for (size_t a = 0; a < model.actions.size(); ++a) {
    const AgeRows& states = lattice.states[a];
    const Transitions::Exits& exits = lattice.rules.exits[a];
    each_frame(lattice, [&](size_t step, size_t t) {
      if (states.count(step) == 0) return;
      for (size_t r = exits.first_rule; r < exits.first_rule + exits.targets.size(); ++r) {
        Hindsight::Count count;
        double passed = 0;
        std::vector<Hindsight::Count>& by_age = counts.by_age[model.rules[r].statement];
        for (size_t lane = states.starts[step]; lane < states.starts[step + 1]; ++lane) {
          const double tried = trellis.fired[r][lane] + trellis.passed[r][lane];
          const Hindsight::Count part{tried, trellis.fired[r][lane],
                                      tried * lattice.fires[r][lane]};
          count += part;
          if (!by_age.empty())
            by_age[std::min<size_t>(states.ages[lane], by_age.size()) - 1] += part;
          passed += trellis.passed[r][lane];
        }
        counts.by_rule[r] += count;
        if (model.rules[r].to != a)
          result.left[t * model.actions.size() + a] += static_cast<float>(count.fired);
        if (auto& trials = result.trials[model.rules[r].statement]; !trials.fired.empty()) {
          trials.fired[t] += static_cast<float>(count.fired);
          trials.passed[t] += static_cast<float>(passed);
        }
      }
    });
  }
}

void infer_on_lattice(const Inference& inference, std::span<const Episode> episodes, Mode mode,
                      Beliefs& beliefs) {
  Lattice lattice = inference.lattice(episodes);
  if (mode == Mode::Viterbi) {
    decode(lattice, inference.evidence(), beliefs);
  } else if (inference.evidence().empty()) {
    // With nothing to revive what has underflowed, doubles are enough.
    Trellis<double> trellis(lattice, {});
    trellis.filter([&] { copy_block(lattice, trellis, beliefs); });
  } else {
    Trellis<Wide> trellis(lattice, inference.emit());
    const auto copy = [&] { copy_block(lattice, trellis, beliefs); };
    mode == Mode::Smooth ? trellis.smooth([] {}, copy) : trellis.filter(copy);
  }
}

}  // namespace

Matrices matrices_of(const Model& model, const Replay& replay) {
  std::vector<Edge<double>> edges;
  for (const auto& own : edges_of(model, replay)) edges.insert(edges.end(), own.begin(), own.end());
  return {model.actions.size(), edges, 0};
}

bool infer_by_matrices(const Inference& inference, Matrices& matrices, const Episode& episode,
                       Mode mode, Beliefs& beliefs, Sweep::Carry* carry) {
  const size_t frames = episode.frames();
  Series unwanted(beliefs.log_likelihood.empty() ? frames : 0);
  Sweep sweep{
      .begin = episode.begin,
      .frames = frames,
      .first = inference.transitions().first,
      .moves_first = inference.transitions().moves_first,
      .beliefs = &beliefs.p[episode.begin * beliefs.actions],
      .evidence = unwanted.empty() ? &beliefs.log_likelihood[episode.begin] : unwanted.data(),
      .carry = carry};
  if (inference.evidence().empty()) {
    sweep_forward(matrices, sweep);
    std::fill_n(sweep.evidence, frames, 0);
    return true;
  }
  std::vector<const double*> evidence;
  for (const Series& column : inference.evidence()) evidence.push_back(&column[episode.begin]);
  Emissions emissions(beliefs.actions, frames);
  emissions.set(0, frames, evidence);
  sweep.emission = emissions.ratios.data();
  if (!sweep_forward(matrices, sweep)) return false;
  if (mode == Mode::Smooth) sweep_backward(matrices, sweep, false);
  quick_log(sweep.evidence, sweep.evidence, frames);
  for (size_t t = 0; t < frames; ++t) sweep.evidence[t] += emissions.largest[t];
  return true;
}

Beliefs infer(const Model& model, const Table& table, const Replay& replay, Mode mode) {
  Beliefs beliefs{model.actions.size(), Series(table.frames() * model.actions.size())};
  if (mode == Mode::Filter || mode == Mode::Smooth) beliefs.log_likelihood.resize(table.frames());
  const Inference inference(model, table, replay,
                            mode == Mode::Policy ? Given::Nothing : Given::Outputs);
  const bool by_matrices = mode != Mode::Viterbi && !replay.reads_any_dwell();
  const auto pieces = pieces_of(table.episodes);
  parallel_for(pieces.size(), [&](size_t piece) {
    if (!by_matrices) {
      infer_on_lattice(inference, pieces[piece], mode, beliefs);
      return;
    }
    Matrices matrices = matrices_of(model, replay);
    std::vector<Episode> left;
    for (const Episode& episode : pieces[piece]) {
      if (!infer_by_matrices(inference, matrices, episode, mode, beliefs)) left.push_back(episode);
    }
    if (!left.empty()) infer_on_lattice(inference, left, mode, beliefs);
  });
  return beliefs;
}

Hindsight hindsight(const Model& model, const Table& table, const Replay& replay) {
  const size_t frames = table.frames();
  Hindsight result{{model.actions.size(), Series(frames * model.actions.size()), Series(frames)}};
  result.counts.resize(model.rules.size());
  result.trials.resize(model.program.statements.size());
  result.left.resize(result.beliefs.p.size());
  const Inference inference(model, table, replay, Given::OutputsAndLabels);
  Counts nothing{result.counts};
  for (size_t r = 0; r < model.rules.size(); ++r) {
    const Rule& rule = model.rules[r];
    if (rule.comparisons.empty() && rule.size == 0) continue;
    Hindsight::Trials& trials = result.trials[rule.statement];
    trials.fired.resize(frames);
    trials.passed.resize(frames);
    if (replay.reads_dwell[r])
      trials.by_age.resize(
          std::max(trials.by_age.size(), inference.transitions().exits[rule.from].oldest));
  }
  for (const Hindsight::Trials& trials : result.trials) nothing.by_age.push_back(trials.by_age);

  std::vector parts(pieces_of(table.episodes).size(), nothing);
  inference.each_piece([&](size_t piece, Lattice& lattice) {
    Trellis<Wide> trellis(lattice, inference.emit());
    const auto count = [&] {
      copy_block(lattice, trellis, result.beliefs);
      count_block(model, lattice, trellis, result, parts[piece]);
      parts[piece].impossible_switches +=
          static_cast<size_t>(std::ranges::count(trellis.leaks, impossible_switch));
    };
    trellis.smooth([] {}, count);
  });
  const auto add = [](auto& sums, const auto& part) {
    for (size_t i = 0; i < sums.size(); ++i) sums[i] += part[i];
  };
  for (const Counts& part : parts) {
    result.impossible_switches += part.impossible_switches;
    add(result.counts, part.by_rule);
    for (size_t i = 0; i < part.by_age.size(); ++i) add(result.trials[i].by_age, part.by_age[i]);
  }
  return result;
}

double joint_log_likelihood(const Model& model, const Table& table, const Replay& replay) {
  if (table.labels.empty()) {
    const Series parts = infer(model, table, replay, Mode::Filter).log_likelihood;
    return std::accumulate(parts.begin(), parts.end(), 0.0);
  }
  Series sums(pieces_of(table.episodes).size());
  const Inference inference(model, table, replay, Given::OutputsAndLabels);
  inference.each_piece([&](size_t piece, Lattice& lattice) {
    Trellis<Wide> trellis(lattice, inference.emit());
    trellis.filter([&] {
      each_frame(lattice,
                 [&](size_t step, size_t) { sums[piece] += trellis.log_likelihoods[step]; });
    });
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace pilot
