#include "synth/fit/baum_welch.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "runtime/eval/parallel.hpp"
#include "runtime/infer/emissions.hpp"
#include "synth/fit/tuning.hpp"
#include "synth/objective/labels.hpp"

namespace pilot {
namespace {

double total(std::span<const double> values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// Shares of their sum, after `prior` is added to each.
Series shares(Series counts, double prior) {
  const double whole = total(counts) + prior * static_cast<double>(counts.size());
  for (double& count : counts) count = (count + prior) / whole;
  return counts;
}

std::vector<Series> staying(size_t actions) {
  std::vector moves(actions, Series(actions));
  for (size_t a = 0; a < actions; ++a) moves[a][a] = 1;
  return moves;
}

void add_scaled(double* sum, double factor, const double* values, size_t count) {
#pragma omp simd
  for (size_t i = 0; i < count; ++i) sum[i] += factor * values[i];
}

// Forward-backward over the actions in use. Most of them are out of the question on most frames,
// and are skipped there.
class Pass {
 public:
  Pass(const Table& table, const ByAction& densities, Hmm& hmm)
      : table_(table), densities_(densities), hmm_(hmm) {
    for (size_t a = 0; a < densities.size(); ++a) {
      if (!densities[a].empty()) used_.push_back(a);
    }
    for (const size_t from : used_) {
      for (const size_t to : used_) moves_.push_back(hmm.moves[from][to]);
    }
  }

  void run() {
    const size_t size = used_.size();
    const auto pieces = pieces_of(table_.episodes);
    std::vector<Series> parts(pieces.size(), Series(size * size));
    hmm_.by_frame.resize(table_.frames());
    parallel_for(pieces.size(), [&](size_t i) {
      for (const Episode& episode : pieces[i]) walk(episode, parts[i]);
    });
    hmm_.fit = total(hmm_.by_frame);
    hmm_.switches.assign(densities_.size(), Series(densities_.size()));
    for (const Series& part : parts) {
      for (size_t k = 0; k < part.size(); ++k)
        hmm_.switches[used_[k / size]][used_[k % size]] += part[k] * moves_[k];
    }
  }

 private:
  // Adds the switches, each divided by its chance.
  void walk(const Episode& episode, Series& switches) {
    const size_t size = used_.size();
    std::vector<const double*> columns;
    for (const size_t action : used_) columns.push_back(&densities_[action][episode.begin]);
    Emissions emissions(size, episode.frames());
    emissions.set(0, episode.frames(), columns,
                  table_.labels.empty() ? nullptr : &table_.labels[episode.begin]);
    Series& emission = emissions.ratios;  // later divided by the frame's likelihood
    // No chance is so small that it would make up for this.
    for (double& ratio : emission) ratio = ratio < 4e-18 ? 0 : ratio;
    Series beliefs(emission.size());
    for (size_t t = episode.begin, at = 0; t < episode.end; ++t, at += size) {
      const double largest = emissions.largest[t - episode.begin];
      const double top = std::isfinite(largest) ? largest : 0;
      double* belief = &beliefs[at];
      for (size_t i = 0; i < size; ++i) {
        if (at == 0) {
          belief[i] = hmm_.first[used_[i]];
        } else if (const double mass = beliefs[at - size + i]; mass > 0) {
          add_scaled(belief, mass, &moves_[i * size], size);
        }
      }
      const double likelihood = std::inner_product(belief, belief + size, &emission[at], 0.0);
      hmm_.by_frame[t] = top + std::log(likelihood);
      const double inverse = 1 / likelihood;
      for (size_t i = 0; i < size; ++i) {
        belief[i] *= emission[at + i] *= inverse;
        belief[i] = belief[i] < 1e-16 ? 0 : belief[i];
      }
    }
    Series message(size, 1);
    Series arriving(size);
    for (size_t t = episode.end, at = beliefs.size(); t-- > episode.begin;) {
      at -= size;
      for (size_t i = 0; i < size; ++i) {
        hmm_.weights[used_[i]][t] = beliefs[at + i] * message[i];
        arriving[i] = emission[at + i] * message[i];
      }
      for (size_t i = 0; i < size && at > 0; ++i) {
        const double mass = beliefs[at - size + i];
        message[i] = 0;
        if (mass == 0) continue;
        message[i] = std::inner_product(arriving.begin(), arriving.end(), &moves_[i * size], 0.0);
        add_scaled(&switches[i * size], mass, arriving.data(), size);
      }
    }
  }

  const Table& table_;
  const ByAction& densities_;
  Hmm& hmm_;
  std::vector<size_t> used_;
  Series moves_;
};

// By rule: the hole that is its whole condition, and no other rule's.
std::vector<std::optional<size_t>> own_chances(const Model& model) {
  const std::vector<bool> reads_data = model.graph.depends_on(Op::Column);
  std::vector<size_t> uses(model.graph.size());
  for (const Rule& rule : model.rules) ++uses[rule.fires.p];
  std::vector<std::optional<size_t>> holes;
  for (const Rule& rule : model.rules) {
    // `chance(p)` is p if that is a probability, and otherwise 0.
    const Node& whole = model.graph[rule.fires.p];
    const Node& node = whole.op == Op::Select ? model.graph[whole.args[1]] : whole;
    const bool own = !reads_data[rule.fires.p] && node.op == Op::Param &&
                     model.parameters[node.index()].role == Parameter::Role::Probability &&
                     uses[rule.fires.p] == 1 && rule.from != rule.to;
    holes.push_back(own ? std::optional(node.index()) : std::nullopt);
  }
  return holes;
}

}  // namespace

bool is_plain_chain(const Model& model) {
  std::set<std::pair<size_t, size_t>> pairs;
  for (const Rule& rule : model.rules) pairs.emplace(rule.from, rule.to);
  const size_t all = model.actions.size() * (model.actions.size() - 1);
  return pairs.size() == all && model.rules.size() == all &&
         std::ranges::count(own_chances(model), std::optional<size_t>()) == 0;
}

std::vector<double> with_chances(const Model& model, const Table& table, const Hmm& hmm) {
  std::vector<double> values = hmm.values;
  const auto chance = [](double count, double tried) {
    return std::clamp((count + 1e-4) / (std::max(tried, 1.0) + 2e-4), 1e-9, 1 - 1e-9);
  };
  const auto holes = own_chances(model);
  std::vector<Series> left = hmm.switches;  // for the rules further down
  for (size_t r = 0; r < holes.size(); ++r) {
    const Rule& rule = model.rules[r];
    if (holes[r]) values[*holes[r]] = chance(left[rule.from][rule.to], total(left[rule.from]));
    if (rule.from != rule.to) left[rule.from][rule.to] = 0;
  }
  for (size_t a = 0; a < model.actions.size(); ++a) {
    const Node& node = model.graph[model.first[a]];
    if (node.op != Op::Param) continue;
    double count = 0;
    for (const Episode& episode : table.episodes)
      count += hmm.weights[a].empty() ? 0 : hmm.weights[a][episode.begin];
    values[node.index()] = chance(count, static_cast<double>(table.episodes.size()));
  }
  return values;
}

double Hmm::frames_in(size_t action) const { return total(weights[action]); }

void BaumWelch::expect(Hmm& hmm) const {
  for (Series& weights : hmm.weights) weights.resize(weights.empty() ? 0 : laws_.table().frames());
  Pass(laws_.table(), laws_.densities(hmm.values, hmm.weights), hmm).run();
}

void BaumWelch::set_chances(Hmm& hmm) const {
  const size_t actions = hmm.weights.size();
  // Every switch stays possible, for a hundredth of a nat in all.
  const double prior = 0.01 / static_cast<double>(actions * actions);
  hmm.first.assign(actions, 0);
  hmm.moves.resize(actions);
  for (size_t a = 0; a < actions; ++a) {
    hmm.moves[a] = shares(hmm.switches[a], prior);
    for (const Episode& episode : laws_.table().episodes)
      hmm.first[a] += hmm.weights[a].empty() ? 0 : hmm.weights[a][episode.begin];
  }
  // One episode's first frame should not decide between two fits.
  hmm.first = shares(hmm.first, 1);
}

Hmm BaumWelch::from_values(std::vector<double> values) const {
  const size_t actions = laws_.model().actions.size();
  Hmm hmm{std::move(values), staying(actions), shares(Series(actions), 1)};
  for (Series& moves : hmm.moves) moves = shares(moves, 0.1 / static_cast<double>(actions));
  hmm.weights.assign(actions, Series(1));
  expect(hmm);
  return hmm;
}

Hmm BaumWelch::from_chain(std::vector<double> values) const {
  const Model& model = laws_.model();
  const size_t actions = model.actions.size();
  Hmm hmm{std::move(values), staying(actions), shares(Series(actions), 1)};
  const auto holes = own_chances(model);
  for (size_t r = 0; r < holes.size(); ++r) {
    const Rule& rule = model.rules[r];
    Series& moves = hmm.moves[rule.from];
    moves[rule.to] = moves[rule.from] * hmm.values[*holes[r]];
    moves[rule.from] -= moves[rule.to];
  }
  hmm.weights.assign(actions, Series(1));
  expect(hmm);
  return hmm;
}

Hmm BaumWelch::from_weights(std::vector<double> values, ByAction weights) const {
  const size_t actions = weights.size();
  Hmm hmm{.values = std::move(values), .weights = std::move(weights)};
  laws_.fit(hmm.values, hmm.weights);
  // EM is slow to raise a chance from next to nothing, so each switch starts with part of a count.
  hmm.switches.assign(actions, Series(actions));
  for (size_t a = 0; a < actions; ++a) {
    for (size_t b = 0; b < actions; ++b) {
      const Series& from = hmm.weights[a];
      const Series& to = hmm.weights[b];
      if (from.empty() || to.empty()) continue;
      hmm.switches[a][b] = std::inner_product(to.begin() + 1, to.end(), from.begin(), 0.1);
    }
  }
  set_chances(hmm);
  expect(hmm);
  return hmm;
}

void BaumWelch::improve(Hmm& hmm, size_t rounds, double target,
                        std::optional<double> least_gain) const {
  const double tolerance = least_gain.value_or(fit_tuning.least_gain(laws_.table().frames()));
  Hmm next;
  for (size_t round = 0; round < rounds && !interrupted_(); ++round) {
    next = hmm;
    set_chances(next);
    if (!laws_.step(next.values, hmm.weights)) hmm.fit = -infinity;
    expect(next);
    if (!(next.fit > hmm.fit - tolerance)) {
      laws_.fit(next.values = hmm.values, hmm.weights);
      expect(next);
    }
    const double gain = next.fit - hmm.fit;
    if (gain > 0) std::swap(hmm, next);
    // The first rounds may only be leaving a saddle.
    const bool hopeless =
        round > 2 && hmm.fit + gain * static_cast<double>(rounds - round) / 2 < target;
    if (!(gain > tolerance) || hopeless) return;
  }
}

}  // namespace pilot
